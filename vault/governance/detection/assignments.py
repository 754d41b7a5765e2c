"""A value given to a name that says it is a credential."""

from vault.governance.detection.rule import holds, pattern_rule

_NAME = r"(?i:password|secret|token|api[_-]?key)"


def _is_literal(value: bytes) -> bool:
    return holds(r"^[\w!+/-]{6,}$", value) and holds(r"\d", value)


def rule_for_field(key: bytes, value: bytes) -> str | None:
    return "api_key_generic" if holds(_NAME + "$", key) and _is_literal(value) else None


RULES = (pattern_rule("api_key_generic", _NAME + r"""\w*"?\s*(?:[:=]|is)\s*["']?([^\s"']+)""", _is_literal),)
