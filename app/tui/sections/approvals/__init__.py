"""The Approvals section."""
