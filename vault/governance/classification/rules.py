"""The policy's patterns and rules, made ready to run."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from vault.errors import Invalid
from vault.formats.yaml_file import YamlDocument
from vault.graph.merge import severity_rank
from vault.model.graph import Content
from vault.model.policy.classification import (
    Category,
    ClassificationRule,
    FilterPattern,
    PiiSecretFilter,
    RuleConditions,
)
from vault.model.vocabulary import Level, NodeType, strictest
from vault.patterns import Sieve, compile_pattern
from vault.text.detection import CustomRule, Detector
from vault.text.detection.detector import RULES

# A pattern of one of these names that matches the harmless sample gives way to the built-in rule.
_HARMLESS = {"phone_number": "port 8080", "email_address": "git@github.com:acme/shop.git"}
_CATEGORY_SAMPLE = 2000


def detector_for(settings: PiiSecretFilter) -> Detector:
    if not settings.enabled:
        return Detector()
    credentials = [CustomRule(e.name, e.pattern, "credential") for e in settings.secret_patterns if e.pattern]
    personal = [
        CustomRule(e.name, e.pattern, "personal")
        for e in settings.pii_patterns
        if e.pattern and not _too_wide(e)
    ]
    return Detector([*credentials, *personal])


def substitutions(settings: PiiSecretFilter) -> list[str]:
    return [
        f'The pattern {entry.name} also matches "{_HARMLESS[entry.name]}", so the built-in rule of that name '
        "is used in its place."
        for entry in settings.pii_patterns
        if _too_wide(entry)
    ]


def check_patterns(settings: PiiSecretFilter, document: YamlDocument) -> None:
    built_in = {rule.name for rule in RULES}
    for table in ("secret_patterns", "pii_patterns"):
        for number, entry in enumerate(getattr(settings, table)):
            if entry.pattern is None and entry.name not in built_in:
                place = document.place(("pii_secret_filter", table, number))
                raise Invalid(f"{place}: pattern: is required, since no built-in rule is named {entry.name}")


def _too_wide(entry: FilterPattern) -> bool:
    sample = _HARMLESS.get(entry.name)
    return bool(entry.pattern and sample and compile_pattern(entry.pattern).search(sample))


def level_by_rules(rules: list[ClassificationRule], content: Content, node_type: NodeType) -> Level | None:
    """The strictest of the rules that match."""
    keys = "\n".join(map(_words, _metadata_keys(content.metadata)))
    levels = [rule.auto_classify for rule in rules if _matches(rule.match, content, node_type, keys)]
    return strictest(*levels) if levels else None


def _matches(match: RuleConditions, content: Content, node_type: NodeType, keys: str) -> bool:
    if match.type and node_type not in match.type:
        return False
    if match.severity and severity_rank(content.metadata.get("severity")) not in [
        s.rank for s in match.severity
    ]:
        return False
    words = match.metadata_contains
    return not words or (bool(keys) and any(_words(word) in keys for word in words))


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    """So that `token` is found in `authToken` and `auth_token`, and not in `max_tokens`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", " ", name)
    return f" {spaced.casefold().strip()} "


def _metadata_keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _metadata_keys(inner)


class Categories:
    def __init__(self, table: list[Category]) -> None:
        self._table = table
        self._sieve = Sieve([row.pattern for row in table])

    def of(self, text: str) -> list[Category]:
        """Those that match, in the order in which the text gets to them."""
        sample = text[:_CATEGORY_SAMPLE]
        rows = [self._table[number] for number in self._sieve.candidates(sample)]
        matches = [(compile_pattern(row.pattern).search(sample), row) for row in rows]
        return [row for match, row in sorted((m for m in matches if m[0]), key=lambda m: m[0].start())]
