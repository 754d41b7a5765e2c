"""Editing the policy, and bringing stored memories in line with it."""
