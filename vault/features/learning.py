"""Lists what was learned, from the memories that the caller may read now. Call these in a transaction.

The keyword index holds each statement's fingerprint, so only the memories that are listed are read.
"""

from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any

import numpy as np

from vault.access.call import Call
from vault.access.handler import bind
from vault.access.scope import own_stores
from vault.indexes.catalog import Mask
from vault.model.graph import Content
from vault.model.vocabulary import Fate
from vault.operations.learning import (
    GLOSSARY,
    PREFERENCES,
    Definition,
    Glossary,
    LearnedRequest,
    Preference,
    Preferences,
)
from vault.text.cues.definitions import definitions_in
from vault.text.cues.preferences import preferences_in
from vault.text.cues.statements import Statement
from vault.text.traits import DEFINES, PREFERS

_MOST_SOURCES = 20


def preferences(call: Call, among: Mask, limit: int) -> list[Preference]:
    """The best attested first, then the newest."""
    entries = islice(_entries(call, among, PREFERS, preferences_in), limit)
    return sorted((Preference(**entry) for entry in entries), key=lambda entry: -entry.evidence)


def glossary(call: Call, among: Mask, limit: int) -> list[Definition]:
    """The best attested, in alphabetical order."""
    entries = islice(_entries(call, among, DEFINES, definitions_in), limit)
    return sorted((Definition(**entry) for entry in entries), key=lambda entry: entry.term.casefold())


def list_preferences(call: Call, request: LearnedRequest) -> Preferences:
    space_ids = {space.id for space in own_stores(call, request)}
    return Preferences(preferences=preferences(call, current(call, space_ids), request.limit))


def list_glossary(call: Call, request: LearnedRequest) -> Glossary:
    space_ids = {space.id for space in own_stores(call, request)}
    return Glossary(glossary=glossary(call, current(call, space_ids), request.limit))


def current(call: Call, space_ids: Collection[str]) -> Mask:
    """What the caller may read there, less what is superseded, archived or due for deletion."""
    catalog = call.indexes.catalog
    readable = catalog.where_label(lambda label: label.space in space_ids and call.gate.may_read_label(label))
    ended = catalog.due(call.now, Fate.DELETED) | catalog.due(call.now, Fate.ARCHIVED)
    mask: Mask = readable & ~ended & (catalog.superseded_at == np.inf)
    return mask


def _entries(
    call: Call, among: Mask, trait: str, read: Callable[[Content], list[Statement]]
) -> Iterator[dict[str, Any]]:
    at = call.indexes.catalog.at
    groups = call.indexes.keywords.grouped(trait, among, personal=not call.gate.redacts)
    ranked = sorted(
        ((len(keys), max((at[key], key) for key in keys), same_as) for same_as, keys in groups.items()),
        reverse=True,
    )
    for count, _, same_as in ranked:
        newest = sorted(groups[same_as], key=lambda key: (at[key], key), reverse=True)[:_MOST_SOURCES]
        nodes = call.gate.admit(call.graph.nodes.by_keys(newest), as_use=False)
        said = [(node, found) for node in nodes for found in read(node) if found.same_as == same_as]
        if not said:
            continue
        sources = {node.id: node for node, _ in said}
        # An exact repeat is merged into its memory, and leaves only its agent or session behind.
        repeats = sum(max(1 + len(node.agents), len(node.sessions)) for node in sources.values())
        yield {
            **said[0][1].fields,
            "evidence": repeats + count - len(newest),
            "memories": list(sources),
            "last_at": said[0][0].happened_at,
        }


HANDLERS = [bind(GLOSSARY, list_glossary), bind(PREFERENCES, list_preferences)]
