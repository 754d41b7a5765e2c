"""Turns each rule of `grammar.lark` into syntax as it is parsed, and refuses what makes no sense."""

import re
from dataclasses import replace
from typing import Any, Literal, cast

from lark import Token, Transformer, v_args

from vault import limits
from vault.access.pattern.conditions import comparison, field_path
from vault.access.pattern.syntax import (
    Attribute,
    Comparison,
    Condition,
    ConditionGroup,
    Constant,
    EdgePattern,
    NodePattern,
    Operator,
    PathPattern,
    Pattern,
    PatternError,
)
from vault.graph.edges import Direction
from vault.model.vocabulary import NodeType, Severity

MOST_NODES = 16
DEEPEST = 16
_LONGEST_NUMBER = 30

_Length = tuple[int, int]
_Operand = Attribute | Constant
_TYPES = {node_type.value: node_type for node_type in NodeType}
_SEVERITIES = {severity.value: severity for severity in Severity}
_WORDS = {"true": True, "false": False, "null": None}
_OPERATORS = {"=": "==", "===": "==", "<>": "!=", "!==": "!=", "startswith": "starts", "endswith": "ends"}


@v_args(inline=True)
class Builder(Transformer[Token, Any]):
    def pattern(self, *parts: Any) -> Pattern:
        *paths, condition = parts
        pattern = Pattern(_naming_types_once(paths), condition)
        if len(pattern.nodes) > MOST_NODES:
            raise PatternError(pattern.nodes[MOST_NODES].column, f"a pattern has {MOST_NODES} nodes at most")
        return pattern

    def path(self, *parts: Any) -> PathPattern:
        return PathPattern(parts[::2], parts[1::2])

    def node(
        self, bracket: Token, head: Token | None, words: list[Token], properties: list[Comparison] | None
    ) -> NodePattern:
        node = NodePattern(properties=tuple(properties or ()), column=_column(bracket))
        if head and head.type == "STRING":
            node = replace(node, label=_unquoted(head))
        elif head and head.type == "NAME" and head != "_":
            node = replace(node, variable=str(head), type=_TYPES.get(head.lower()))
        for word in words:
            if word.lower() in _TYPES:
                node = replace(node, type=_TYPES[word.lower()])
            elif word.lower() in _SEVERITIES:
                node = replace(node, least_severity=_SEVERITIES[word.lower()])
            else:
                allowed = f"a node type ({', '.join(_TYPES)}) or a severity ({', '.join(_SEVERITIES)})"
                raise PatternError(_column(word), f"expected {allowed}")
        return node

    def qualifiers(self, *words: Token) -> list[Token]:
        return list(words)

    def properties(self, *properties: Comparison) -> list[Comparison]:
        return list(properties)

    def property(self, name: Token, value: Constant) -> Comparison:
        path = field_path(_unquoted(name) if name.type == "STRING" else name)
        return _compared(name, Attribute("", path), "==", value)

    def relation(
        self, tail: Token, details: tuple[frozenset[str], _Length] | None, head: Token
    ) -> EdgePattern:
        types, length = details or (frozenset(), (1, 1))
        direction: Direction = "both"
        if (tail.type == "LEFT") != (head.type == "RIGHT"):
            direction = "inbound" if tail.type == "LEFT" else "outbound"
        return EdgePattern(types, direction, *length, column=_column(tail))

    def details(self, types: frozenset[str], length: _Length | None) -> tuple[frozenset[str], _Length]:
        return types, length or (1, 1)

    def types(self, *names: Token) -> frozenset[str]:
        return frozenset(name.lower() for name in names if name.type == "NAME")

    def length(self, star: Token, low: Token | None, dots: Token | None, high: Token | None) -> _Length:
        fewest = int(_number(low)) if low else 1
        most = int(_number(high)) if high else fewest if low and not dots else limits.TRAVERSAL_DEPTH
        if not fewest <= most <= limits.TRAVERSAL_DEPTH or most == 0:
            advice = f"a length is *FEWEST..MOST, in that order, with MOST from 1 to {limits.TRAVERSAL_DEPTH}"
            raise PatternError(_column(star), advice, past_limit=max(fewest, most) > limits.TRAVERSAL_DEPTH)
        return fewest, most

    def condition(self, *parts: Condition) -> ConditionGroup:
        return _group("any", parts)

    def conjunction(self, *parts: Condition) -> ConditionGroup:
        return _group("all", parts)

    def negation(self, word: Token, part: Condition) -> Condition:
        return self.bracketed(word, _group("none", (part,)))

    def bracketed(self, bracket: Token, part: Condition) -> Condition:
        if isinstance(part, ConditionGroup) and part.depth > DEEPEST:
            raise PatternError(_column(bracket), f"a condition is nested {DEEPEST} deep at most")
        return part

    def comparison(self, left: _Operand, sign: Token, right: _Operand) -> Condition:
        spelling = re.sub(r"[\s_]", "", sign.casefold())
        if spelling == "notin":
            return _group("none", (_compared(sign, left, "in", right),))
        return _compared(sign, left, cast(Operator, _OPERATORS.get(spelling, spelling)), right)

    def flag(self, attribute: Attribute) -> Comparison:
        return Comparison(attribute, "==", Constant(True))

    def attribute(self, name: Token) -> Attribute:
        variable, _, field = name.partition(".")
        return Attribute(variable, field_path(field or "id"), _column(name))

    def constant(self, token: Token) -> Constant:
        if token.type == "STRING":
            return Constant(_unquoted(token))
        return Constant(_number(token) if token.type == "NUMBER" else _WORDS[token.casefold()])

    def values(self, *constants: Constant) -> Constant:
        return Constant([constant.value for constant in constants])


def _naming_types_once(paths: list[PathPattern]) -> tuple[PathPattern, ...]:
    """`(entity)-->(entity)` means two entities, where `(A)-->(A)` means one."""
    taken: set[str] = set()

    def named(node: NodePattern) -> NodePattern:
        if node.variable in taken:
            return replace(node, variable=None)
        if node.variable and node.variable.lower() in _TYPES:
            taken.add(node.variable)
        return node

    return tuple(PathPattern(tuple(map(named, path.nodes)), path.relations) for path in paths)


def _group(holds: Literal["all", "any", "none"], parts: tuple[Condition, ...]) -> ConditionGroup:
    return ConditionGroup(
        holds, parts, 1 + max(part.depth if isinstance(part, ConditionGroup) else 0 for part in parts)
    )


def _compared(place: Token, left: _Operand, operator: Operator, right: _Operand) -> Comparison:
    try:
        return comparison(left, operator, right)
    except ValueError as error:
        raise PatternError(_column(place), f"the value {error}") from None


def _column(token: Token) -> int:
    return (token.start_pos or 0) + 1


def _number(token: Token) -> float:
    if len(token) > _LONGEST_NUMBER:
        raise PatternError(_column(token), f"a number has {_LONGEST_NUMBER} digits at most")
    return float(token) if "." in token else int(token)


def _unquoted(token: Token) -> str:
    """Other backslashes stay, for regular expressions and Windows paths."""
    return re.sub(r"""\\(["'\\])""", r"\1", token[1:-1])
