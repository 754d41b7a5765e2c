"""What format 2 changes in format 1's tables. Once landed, it changes only through a later migration."""

STATEMENTS = (
    # How many of a segment's changes this replica holds back, and the format that they need.
    "ALTER TABLE sync_files ADD COLUMN held INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE sync_files ADD COLUMN needs INTEGER NOT NULL DEFAULT 0",
    # The policy is read from the log.
    "DELETE FROM records WHERE kind = 'policy'",
    # In format 1, a raise by a rule could undo a stricter one from another replica. Sync merges these again.
    """INSERT OR IGNORE INTO sync_waiting SELECT kind, subject FROM changes
        WHERE kind = 'node' AND action = 'set' AND agent = 'keeper'
        AND coalesce(body -> 'level', body -> 'stub_level') IS NOT NULL""",
    # Format 1 wrote a remote without its port.
    "ALTER TABLE checkouts ADD COLUMN format INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE checkouts ADD COLUMN is_founder INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE checkouts ADD COLUMN has_left INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE checkouts ADD COLUMN detached TEXT",
)
