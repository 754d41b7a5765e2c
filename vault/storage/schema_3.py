"""What format 3 changes in format 2's tables. Once landed, it changes only through a later migration."""

STATEMENTS: tuple[str, ...] = ()
