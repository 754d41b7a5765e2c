"""The audit log, live events and the policy: three views of one section."""
