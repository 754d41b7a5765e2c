"""Which format a change needs, and whether this release can apply it wholly.

A change is made of terms: its kind, its action, and the fields or policy keys that it names. It needs the
format that brought its newest term, so a release that adds one holds up only the changes that use it.
"""

from collections.abc import Iterator
from functools import cache

from vault.governance.policy.edits import with_edits, without_row_names
from vault.governance.policy.store import PolicyEdits
from vault.graph.kinds import KINDS
from vault.maintenance.sync.segment import WireChange
from vault.model.policy import Policy
from vault.storage import LATEST_FORMAT

FIRST_FORMAT = 2
"""The first whose changes say what they need."""

INTRODUCED: dict[str, int] = {
    "node.always": 3,
    "node.branch": 3,
    "node.branch.commit": 3,
    "node.branch.name": 3,
    "node.confirmed": 3,
    "node.files": 3,
    "node.head": 3,
    "node.head.branch": 3,
    "node.head.captured": 3,
    "node.head.client": 3,
    "node.head.given": 3,
    "node.head.outside": 3,
    "node.head.parent": 3,
    "node.head.sensitive": 3,
    "node.head.source_id": 3,
    "node.paths": 3,
    "node.turns": 3,
    "space.kind=sessions": 3,
    "node.host": 4,
    "node.muted": 4,
    "node.replaced_by_agent": 4,
    "node.secret_name": 4,
    "node.stored_by": 4,
    "node.upheld": 4,
}
"""The later format that brought a term, such as `node.colour`, `node.tier=new` or `policy.gc.pace`."""


def needed_by(entry: WireChange) -> int:
    return max(INTRODUCED.get(term, FIRST_FORMAT) for term in _terms(entry))


def is_understood(entry: WireChange) -> bool:
    """Whether this release knows every term of a change, whatever its `needs` claims."""
    if entry.needs > LATEST_FORMAT or f"{entry.kind}:{entry.action}" not in known_terms():
        return False
    if (entry.kind, entry.action) == ("policy", "set"):
        try:
            with_edits(Policy(), PolicyEdits.model_validate(entry.body, extra="forbid").edits)
        except ValueError:
            return False
        return True
    return all(f"{entry.kind}.{name}" in known_terms() for name in entry.body)


@cache
def known_terms() -> frozenset[str]:
    """The terms that a change may use, apart from policy keys and field values, which models check."""
    actions = (f"{name}:{action}" for name, kind in KINDS.items() for action in kind.actions)
    fields = (f"{name}.{field}" for name, kind in KINDS.items() for field in kind.fields)
    return frozenset([*actions, *fields])


def _terms(entry: WireChange) -> Iterator[str]:
    yield f"{entry.kind}:{entry.action}"
    yield from _terms_in(entry.kind, entry.body)
    if (entry.kind, entry.action) == ("policy", "set"):
        for edit in PolicyEdits.model_validate(entry.body).edits:
            key = ".".join(["policy", *without_row_names(edit.path)])
            yield from (key, *_terms_in(key, edit.value))


def _terms_in(prefix: str, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from (f"{prefix}.{name}", *_terms_in(f"{prefix}.{name}", inner))
    elif isinstance(value, list):
        for inner in value:
            yield from _terms_in(prefix, inner)
    elif isinstance(value, str):
        yield f"{prefix}={value}"
