"""What the memory tools do."""
