"""Judges a value by its looks alone."""

from vault.governance.detection.rule import compiled, holds


def is_filler(value: bytes) -> bool:
    return holds(r"(?i)x{8}$|\*{3}|\x00", value)


def looks_random(value: bytes) -> bool:
    return len(compiled(r"[A-Z]?[a-z]+|[A-Z]+|\d+").findall(value)) * 4 > len(value)
