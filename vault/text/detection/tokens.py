"""Credentials that their own shape gives away. The shapes are in tokens.toml."""

import tomllib
from importlib import resources

from vault.text.detection.rule import EDGE, Rule, pattern_rule
from vault.text.detection.values import is_filler, looks_random

SHAPES: dict[str, dict[str, list[str]]] = tomllib.loads(
    resources.files("vault.text.detection").joinpath("tokens.toml").read_text(encoding="utf-8")
)
_TO_THE_END = r"(?:\.?[\w-])*=*"


def _is_real(token: bytes) -> bool:
    return not is_filler(token)


def _is_random(token: bytes) -> bool:
    return _is_real(token) and looks_random(token)


def _rule(table: str, name: str) -> Rule:
    shape = "|".join(SHAPES[table][name])
    accept = {"distinct": _is_real, "shared": _is_random}[table]
    return pattern_rule(name, f"{EDGE}((?:{shape}){_TO_THE_END})", accept, trigger=f"{EDGE}(?:{shape})")


RULES = tuple(_rule(table, name) for table, names in SHAPES.items() for name in names)
