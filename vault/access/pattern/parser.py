"""Reads patterns and conditions. The grammar is LALR, so the time is linear; nothing is ever executed."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from vault.access.pattern.builder import Builder
from vault.access.pattern.syntax import Attribute, Comparison, Condition, Pattern, PatternError

LONGEST = 4096

_SPOKEN = {
    "$END": "the end",
    "<END-OF-FILE>": "the end",
    "NAME": "a name",
    "FIELD": "a field",
    "STRING": "quoted text",
    "NUMBER": "a number",
    "COUNT": "a number",
    "WORD": "true, false, null",
    "OPERATOR": "a comparison such as ==",
    "NOT": "not",
    "_AND": "and",
    "_OR": "or",
    "_WHERE": "where",
}


def parse_pattern(text: str) -> Pattern:
    """Raises `PatternError`."""
    pattern: Pattern = _parse(text, "pattern")
    if pattern.condition:
        _check_variables(pattern.condition, pattern.variables)
    return pattern


def parse_condition(text: str, variables: Collection[str]) -> Condition:
    condition: Condition = _parse(text, "condition")
    _check_variables(condition, variables)
    return condition


@cache
def _parser() -> Lark:
    return Lark.open(
        "grammar.lark", __file__, parser="lalr", start=["pattern", "condition"], transformer=Builder()
    )


def _parse(text: str, start: str) -> Any:
    if len(text) > LONGEST:
        raise PatternError(LONGEST + 1, f"the limit is {LONGEST} characters; shorten it", past_limit=True)
    try:
        return _parser().parse(text, start)
    except UnexpectedToken as error:
        at_end = error.token.type == "$END"
        offset, expected = len(text) if at_end else error.token.start_pos or 0, error.expected
    except UnexpectedCharacters as error:
        offset, expected = error.pos_in_stream, error.allowed
    unclosed = text[offset : offset + 1] in ('"', "'") and "STRING" in expected
    raise PatternError(offset + 1, "this quote is never closed" if unclosed else _expectation(expected))


def _expectation(terminals: Collection[str]) -> str:
    spoken = {_SPOKEN.get(name) or f"'{_parser().get_terminal(name).pattern.value}'" for name in terminals}
    return f"expected {' or '.join(sorted(spoken))}"


def _check_variables(condition: Condition, variables: Collection[str]) -> None:
    for attribute in attributes(condition):
        if attribute.variable not in variables:
            known = f"use one of {', '.join(variables)}" if variables else "name a node, as in (A)"
            raise PatternError(attribute.column, f"the pattern has no such variable; {known}, or quote text")


def attributes(condition: Condition) -> Iterator[Attribute]:
    if isinstance(condition, Comparison):
        yield from (side for side in (condition.left, condition.right) if isinstance(side, Attribute))
    else:
        for part in condition.parts:
            yield from attributes(part)
