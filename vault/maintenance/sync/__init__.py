"""Replicas exchange their change logs as encrypted files in a folder or bucket. See docs/guide/sync.md."""
