"""A policy as separate keys, so that edits of different keys merge.

A key is a path through the policy's mappings. The two tables with a row for each level count as mappings by
level. Any other list is one value.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from vault.governance.policy.merging import ROW_NAMES
from vault.model.policy import Policy
from vault.model.policy_change import PolicyEdit

Tree = dict[Any, Any]


def edits_between(old: Policy, new: Policy) -> list[PolicyEdit]:
    return list(_edits(_tree(old), _tree(new), ()))


def value_at(policy: Policy, path: Iterable[str]) -> Any:
    value: Any = _tree(policy)
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def without_row_names(path: tuple[str, ...]) -> tuple[str, ...]:
    """The key as the manual names it, whichever agent or level it is about."""
    row = 1 if path[0] == "agents" else 2 if path[:2] in ROW_NAMES else len(path)
    return (*path[:row], *path[row + 1 :])


def with_edits(policy: Policy, edits: Iterable[PolicyEdit]) -> Policy:
    """Raises `ValueError` for a key or a value that this release doesn't know."""
    tree = _tree(policy)
    for edit in edits:
        parent = tree
        for step in edit.path[:-1]:
            if not isinstance(parent := parent.setdefault(step, {}), dict):
                raise ValueError(f"{step} has no keys")
        parent[edit.path[-1]] = edit.value
        if edit.path[:-1] == ("agents",) and edit.value is None:
            del parent[edit.path[-1]]
    try:
        for section, table in ROW_NAMES:
            tree[section][table] = list(tree[section][table].values())
    except (KeyError, TypeError, AttributeError):
        raise ValueError("a table of levels was replaced") from None
    return Policy.model_validate(tree)


def _tree(policy: Policy) -> Tree:
    tree: Tree = policy.model_dump(mode="json")
    for (section, table), name in ROW_NAMES.items():
        tree[section][table] = {row[name]: row for row in tree[section][table]}
    return tree


def _edits(old: Any, new: Any, path: tuple[str, ...]) -> Iterator[PolicyEdit]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _edits(old.get(key), new.get(key), (*path, key))
    elif old != new:
        yield PolicyEdit(path=path, was=old, value=new)
