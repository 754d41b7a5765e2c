"""The feed of what agents learned and were told."""
