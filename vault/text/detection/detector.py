"""Runs the rules over a text and settles their overlaps.

Hits are sorted and disjoint, their offsets count characters, and no mask is ever reported as a hit.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import re2

from vault.text.detection import assignments, carriers, foreign, layout, personal, private_keys, prose, tokens
from vault.text.detection.hits import CustomRule, Hit, Kind
from vault.text.detection.labels import LONGEST, Label, Reach, find_named, read_label
from vault.text.detection.markup import View, views_of
from vault.text.detection.rule import MASKED, Rule, before, compiled, fits, holds, options
from vault.text.detection.suspects import find_suspects
from vault.text.detection.values import looks_random

VERSION = 4
"""Raise it with any change to what the code finds, so that each vault is scanned again."""

# Where hits overlap, the earlier rule gives the name.
RULES: tuple[Rule, ...] = (
    *private_keys.RULES,
    *tokens.RULES,
    *carriers.RULES,
    *assignments.RULES,
    *prose.RULES,
    *layout.RULES,
    *foreign.RULES,
    *personal.RULES,
)
# The vault refuses these by name, so nothing may rename them.
_FIXED_RANKS = {"private_key_pem": -3, "ssn": -2}
_CUSTOM_RANK = -1
_MASK = r"\[(?:SEALED|REDACTED|HASHED):([^\[\]\n]{1,100}?)(?::[0-9a-f]{6,64})?\]"
_TOKEN_TAIL = r"(?:[.]?[A-Za-z0-9_+/~-])*=*"
_MOST_CLEAN = 4096
_SUSPECT = "possible_credential"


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
        self._clean: set[int] = set()
        """Recent fields in which nothing was found. Hashes, so that no erased text stays here."""

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the version, the shapes of tokens and the custom rules."""
        rules = (VERSION, tokens.SHAPES, [rule for rule, _ in self._custom])
        return hashlib.sha256(repr(rules).encode()).hexdigest()[:16]

    def scan(self, text: str, labels: Collection[Label] = ()) -> list[Hit]:
        """`labels` stand beside the text, and may show a value in it to be a credential."""
        return _unite(self._find(text, labels))

    def scan_value(self, key: str, value: str, labels: Collection[Label] = ()) -> list[Hit]:
        """Scan a metadata value, which its key may show to be a credential. Offsets are into `value`."""
        found = self._find(value, labels)
        name = _encode(key)
        data = self._hide_masks(_encode(value.strip()))
        if rule := assignments.rule_for_field(name, data):
            start = len(value) - len(value.lstrip())
            found.append(_Found(start, len(value.rstrip()), len(RULES), rule, "credential"))
        elif rule := personal.rule_for_field(name, data):
            found.append(_Found(0, len(value), _FIXED_RANKS.get(rule, len(RULES)), rule, "personal"))
        return _unite(found)

    def scan_field(self, key: str | None, text: str, labels: frozenset[Label]) -> list[Hit]:
        """`scan`, or under a key `scan_value`. The items of a batch repeat most keys and values."""
        if (seen := hash((key, text, labels))) in self._clean:
            return []
        hits = self.scan_value(key, text, labels) if key else self.scan(text, labels)
        if not hits:
            if len(self._clean) >= _MOST_CLEAN:
                self._clean.clear()
            self._clean.add(seen)
        return hits

    def suspects(self, text: str, in_a_name: bool) -> list[Hit]:
        """What could be a credential, for a text that is known to stand beside one."""

        def find(data: bytes) -> Iterator[_Found]:
            return (_Found(*span, 0, _SUSPECT, "credential") for span in find_suspects(data, in_a_name))

        return _unite(item for view in self._views(text) for item in _in_view(view, find))

    def _views(self, text: str) -> list[View]:
        return views_of(self._hide_masks(_encode(text)).decode() if "ED:" in text else text)

    def _find(self, text: str, labels: Collection[Label]) -> list[_Found]:
        views = self._views(text)
        found = [item for view in views for item in _in_view(view, _find_built_in)]
        if labels:
            found += _in_view(views[0], lambda data: _find_named(labels, data))
        if self._custom:
            # A pattern may be written for the text as it stands, or for its words.
            data = self._hide_masks(_encode(text))
            found += _in_characters(data, list(self._find_custom(data)))
            if views[0].text != text:
                found += _in_view(views[0], self._find_custom)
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


def labels_in(text: str) -> set[Label]:
    """What a title, name, tag or key promises. In a path of headings, the last counts most."""
    *outer, last = views_of(text[-4 * LONGEST :])[0].text.split(" > ")
    hints = {label.at_most(Reach.HINT) for part in outer if (label := read_label(_encode(part)))}
    return hints | {label} if (label := read_label(_encode(last))) else hints


def lead_in_label(line: str) -> str | None:
    """The words with which a line announces a credential in the next, if it does."""
    words = layout.lead_in_words(_encode(views_of(line)[0].text.strip()))
    return words.decode(errors="ignore") if read_label(words) else None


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
def _triggers() -> list[tuple[Any, list[int]]]:
    """Sets of triggers, with their rules' places. One set for all would outgrow RE2's cache of states."""
    groups: dict[tuple[bool, bool], list[int]] = {}
    for index, rule in enumerate(RULES):
        groups.setdefault((rule in tokens.RULES, ".*" in rule.trigger), []).append(index)
    sets = []
    for places in groups.values():
        triggers = re2.Set.SearchSet(options())
        for index in places:
            triggers.Add(RULES[index].trigger)
        triggers.Add("")
        triggers.Compile()
        sets.append((triggers, places))
    return sets


def _triggered(data: bytes) -> Iterator[int]:
    for triggers, places in _triggers():
        # The last, empty trigger always matches. No match at all means that RE2 gave up: run every rule.
        for matched in triggers.Match(data) or range(len(places)):
            if matched < len(places):
                yield places[matched]


def _find_built_in(data: bytes) -> Iterator[_Found]:
    for index in _triggered(data):
        rule = RULES[index]
        for start, end in rule.find(data):
            if not (rule.name == "api_key_generic" and _is_published(data, start, end)):
                yield _Found(start, end, _FIXED_RANKS.get(rule.name, index), rule.name, rule.kind)


def _is_published(data: bytes, start: int, end: int) -> bool:
    """A badge's token, or an OpenPGP key's id or fingerprint: public, whatever it is called."""
    if before(data, start).endswith(b"badge.svg?token="):
        return True
    return fits(r"(?:\w+/|0x)?(?:[[:xdigit:]]{16}|[[:xdigit:]]{40})", data[start:end]) and holds(
        r"(?i)(?:gpg|pgp|gnupg|user\.signingkey)[^\n]*\s*\S?$", before(data, start, 60)
    )


def _find_named(labels: Collection[Label], data: bytes) -> Iterator[_Found]:
    for label in sorted(labels):
        for start, end in find_named(label, data):
            yield _Found(start, end, len(RULES), label.rule, "credential")


def _in_view(view: View, find: Callable[[bytes], Iterable[_Found]]) -> list[_Found]:
    """With offsets into the view's source."""
    data = _encode(view.text)
    if not (found := list(find(data))):
        return found
    return [
        _Found(*view.in_source(item.start, item.end), item.rank, item.rule, item.kind)
        for item in _in_characters(data, found)
    ]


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
