"""What format 4 changes in format 3's tables. Once landed, it changes only through a later migration."""

STATEMENTS: tuple[str, ...] = ()
