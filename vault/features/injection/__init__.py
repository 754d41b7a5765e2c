"""Recall without asking: what a client's hook puts in front of its agent."""
