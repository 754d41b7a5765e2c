"""What an agent should know first, and what a person should clear away."""
