"""What the reviewer sees at a glance: who is connected, and how much is going on."""
