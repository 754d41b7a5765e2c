"""Runs the rules over a text and settles their overlaps.

Hits are sorted and disjoint, their offsets count characters, and no mask is ever reported as a hit.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from importlib import resources
from typing import Any, NamedTuple

import re2

from vault.governance.detection import assignments, carriers, personal, private_keys, prose, tables, tokens
from vault.governance.detection.hits import CustomRule, Hit, Kind
from vault.governance.detection.rule import MASKED, Rule, compiled, fits, options
from vault.governance.detection.values import looks_random

# Where hits overlap, the earlier rule gives the name.
RULES: tuple[Rule, ...] = (
    *private_keys.RULES,
    *tokens.RULES,
    *carriers.RULES,
    *assignments.RULES,
    *prose.RULES,
    *tables.RULES,
    *personal.RULES,
)
# The vault refuses these by name, so nothing may rename them.
_FIXED_RANKS = {"private_key_pem": -3, "ssn": -2}
_CUSTOM_RANK = -1
_MASK = r"\[(?:SEALED|REDACTED|HASHED):([^\[\]\n]{1,100}?)(?::[0-9a-f]{6,64})?\]"
_TOKEN_TAIL = r"(?:[.]?[A-Za-z0-9_+/~-])*=*"
# What word processors and chat tools put in the place of plain characters, one for one.
_PLAIN = str.maketrans(
    "\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb\u00a0\u2009\u202f\ufeff\u2011\u2013\u2014\u2192\uff1a\uff0c\u3002",
    '\'\'"""""    ---=:  ',
)


class _Found(NamedTuple):
    start: int
    end: int
    rank: int
    rule: str
    kind: Kind


class Detector:
    """The built-in rules, and the policy's own on top of them."""

    def __init__(self, custom: Sequence[CustomRule] = ()) -> None:
        self._custom = [(rule, _compile_custom(rule)) for rule in custom]
        self._custom_names = {rule.name.encode() for rule in custom}

    @cached_property
    def fingerprint(self) -> str:
        """Changes when the built-in or the custom rules do."""
        custom = repr([rule for rule, _ in self._custom]).encode()
        return hashlib.sha256(_source_digest() + custom).hexdigest()[:16]

    def scan(self, text: str) -> list[Hit]:
        return _unite(self._find(text))

    def scan_value(self, key: str, value: str) -> list[Hit]:
        """Scan a metadata value, which its key may show to be a credential. Offsets are into `value`."""
        found = self._find(value)
        name = _encode(key)
        data = self._hide_masks(_encode(value.strip()))
        if rule := assignments.rule_for_field(name, data):
            start = len(value) - len(value.lstrip())
            found.append(_Found(start, len(value.rstrip()), len(RULES), rule, "credential"))
        elif rule := personal.rule_for_field(name, data):
            found.append(_Found(0, len(value), _FIXED_RANKS.get(rule, len(RULES)), rule, "personal"))
        return _unite(found)

    def _find(self, text: str) -> list[_Found]:
        data = self._hide_masks(_encode(text if text.isascii() else text.translate(_PLAIN)))
        found = _in_characters(data, list(_find_built_in(data)))
        if self._custom:
            data = self._hide_masks(_encode(text))
            found += _in_characters(data, list(self._find_custom(data)))
        return found

    def _find_custom(self, data: bytes) -> Iterator[_Found]:
        for rule, pattern in self._custom:
            position = 0
            while position < len(data) and (match := pattern.search(data, position)):
                start, end = match.span()
                if start < end:
                    if data[end - 1 : end].isalnum() or data[end - 1] in b"_+/~-":
                        end = compiled(_TOKEN_TAIL).match(data, end).end()
                    covered = data[start:end].strip(b" \"'`.,;)")
                    if MASKED not in (covered[:1], covered[-1:]):
                        yield _Found(start, end, _CUSTOM_RANK, rule.name, rule.kind)
                position = max(end, position + 1)

    def _hide_masks(self, data: bytes) -> bytes:
        """Blank out masks, so that their words are taken neither for values nor for context."""
        if b"ED:" not in data:
            return data

        def blank(match: Any) -> bytes:
            name, whole = match.group(1), bytes(match.group())
            is_name = name in self._custom_names or (
                len(name) < 16 or (fits(r"[a-z][a-z0-9_-]*", name) and not looks_random(name))
            )
            return MASKED * len(whole.decode()) if is_name else whole

        return bytes(compiled(_MASK).sub(blank, data))


def _encode(text: str) -> bytes:
    """A lone surrogate becomes one character, so offsets still agree."""
    return text.encode(errors="replace")


def _compile_custom(rule: CustomRule) -> Any:
    try:
        return re2.compile(_encode(rule.pattern), options())
    except re2.error:
        raise ValueError(
            f"The pattern of rule {rule.name!r} is not valid RE2. "
            "Check its brackets, and remove any lookaround or backreference."
        ) from None


@cache
def _source_digest() -> bytes:
    """The rules are code as much as patterns, so their version is a digest of this package."""
    files = sorted(resources.files("vault.governance.detection").iterdir(), key=lambda file: file.name)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.name.endswith(".py"))).digest()


@cache
def _triggers() -> Any:
    triggers = re2.Set.SearchSet(options())
    for rule in RULES:
        triggers.Add(rule.trigger)
    triggers.Add("")
    triggers.Compile()
    return triggers


def _find_built_in(data: bytes) -> Iterator[_Found]:
    # The last, empty trigger always matches. No match at all means that RE2 gave up: run every rule.
    for index in _triggers().Match(data) or range(len(RULES)):
        if index < len(RULES):
            rule = RULES[index]
            for start, end in rule.find(data):
                yield _Found(start, end, _FIXED_RANKS.get(rule.name, index), rule.name, rule.kind)


def _in_characters(data: bytes, found: list[_Found]) -> list[_Found]:
    if not found or data.isascii():
        return found
    characters: dict[int, int] = {}
    previous = count = 0
    for offset in sorted({offset for item in found for offset in (item.start, item.end)}):
        count += sum(byte & 0xC0 != 0x80 for byte in data[previous:offset])
        characters[offset], previous = count, offset
    return [item._replace(start=characters[item.start], end=characters[item.end]) for item in found]


def _unite(found: Iterable[_Found]) -> list[Hit]:
    groups: list[list[_Found]] = []
    end = 0
    for item in sorted(found):
        if not groups or item.start >= end:
            groups.append([])
        groups[-1].append(item)
        end = max(end, item.end)
    return [_as_hit(group) for group in groups]


def _as_hit(group: list[_Found]) -> Hit:
    credentials = [item for item in group if item.kind == "credential"]
    eligible = [item for item in group if item.rule in _FIXED_RANKS or item.rank == _CUSTOM_RANK]
    named = min(eligible or credentials or group, key=lambda item: (item.rank, item.kind))
    if credentials and named.kind == "personal" and named.rule not in _FIXED_RANKS:
        named = min(credentials, key=lambda item: item.rank)
    end = max(item.end for item in group)
    return Hit(group[0].start, end, named.rule, "credential" if credentials else "personal")
