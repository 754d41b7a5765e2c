"""The audit log, live events and the policy editor."""
