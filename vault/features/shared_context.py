"""Shared values. Each version is a data node, whose metadata is `{key: value}`.

The value stands under its key because the key may be all that shows it to be a password.
"""

from dataclasses import replace
from datetime import datetime
from typing import Any

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.access.handler import bind
from vault.access.scope import own_stores, store_to_write, stores_written_to
from vault.errors import Conflict, NotFound
from vault.features.projects.notes import write_notes
from vault.governance.classification.screening import Screened
from vault.model.graph import Content, Node, Slot, Space
from vault.model.label import Label
from vault.model.vocabulary import Level, Location, NodeType, State
from vault.operations.shared_context import (
    GET,
    HISTORY,
    LIST,
    SET,
    Entries,
    History,
    HistoryRequest,
    ListRequest,
    OneKey,
    Paged,
    SetRequest,
    SharedValue,
)

_SEALED = "It was sealed: get shows a stub. Its id works in use_secret, `lockleaf run` or, last, reveal."
_NO_VALUE = "key: has no value in this namespace; the list action shows those that do"


def set_value(call: Call, request: SetRequest) -> SharedValue:
    call.require_plain(namespace=request.namespace, key=request.key)
    screened = _screen(call, request)
    with call.db.transaction():
        space = store_to_write(call, request)
        store = [call.graph.spaces[each] for each in call.graph.one_store(space)]
        latest = _versions(call, request, store, "slot_latest")
        live = [node for node in latest if not node.is_gone(call.now)]
        for node in live:
            # Else an archived value would block its key until a person came.
            if node.state(call.now) is not State.ARCHIVED or not call.gate.may_read_label(Label.of(node)):
                call.gate.check(node)
        current = _slot(live[0]).version if live else 0
        if request.expected_version not in (None, current):
            raise Conflict(
                f"expected_version: the key is at version {current} in {call.graph.label(space)}, "
                f"not {request.expected_version}; get it again, and repeat your change on that value"
            )
        version = _next_version(latest or _versions(call, request, store))
        node, _ = call.write.add(
            space,
            screened,
            type=NodeType.DATA,
            slot=Slot(namespace=request.namespace, key=request.key, version=version),
            ttl_at=call.now + request.ttl if request.ttl else None,
        )
        for earlier in latest:
            call.write.update(earlier, "superseded", superseded_at=call.now)
        warnings = [*([_SEALED] if node.sealed else screened.warnings), *write_notes(call, request)]
        # The writer is given back only what it sent, so this is no read.
        return _with_value(call, node, screened.visible.metadata, warnings)


def get(call: Call, request: OneKey) -> SharedValue:
    return _view(call, call.gate.require(_nearest(call, request, "slot_latest")[0]))


def history(call: Call, request: HistoryRequest) -> History:
    versions = _nearest(call, request, "slot")
    if not any(map(call.gate.may_read, versions)):
        call.gate.check(versions[0])
    page, rest = _page(call, request, versions)
    return History(history=page, **rest)


def list_values(call: Call, request: ListRequest) -> Entries:
    graph = call.graph
    stores = {space.id: min(graph.one_store(space)) for space in own_stores(call, request)}
    nodes = [
        node
        for node in graph.stores.latest_shared_values(stores)
        if request.namespace in (None, _slot(node).namespace) and not node.is_gone(call.now)
    ]
    # Two replicas may each have set a key without knowing of the other.
    current = {(_slot(n).namespace, _slot(n).key, stores[n.space]): n for n in sorted(nodes, key=_newness)}
    page, rest = _page(call, request, [current[name] for name in sorted(current)])
    return Entries(entries=page, **rest)


def _screen(call: Call, request: SetRequest) -> Screened:
    label, value = f"{request.namespace}/{request.key}", request.value
    sessions = [request.session] if request.session else []
    content = Content(text=label, sessions=sessions, metadata={request.key: value})
    text = Slot.text_of(value)
    if request.level is Level.SECRET:
        content = content.model_copy(update={"text": text, "title": label})
    screened = call.screen(content, None, request.level, NodeType.DATA)
    return replace(screened, secret=screened.secret and screened.secret.model_copy(update={"text": text}))


def _nearest(call: Call, request: OneKey, facet: str) -> list[Node]:
    """From the store that `set` would write to or, if that has none and none was named, the global one."""
    for location in (request.location, request.location or Location.GLOBAL):
        stores = stores_written_to(call, request.model_copy(update={"location": location}))
        if live := [node for node in _versions(call, request, stores, facet) if not node.is_gone(call.now)]:
            return live
    raise NotFound(_NO_VALUE)


def _versions(call: Call, name: OneKey, stores: list[Space], facet: str = "slot") -> list[Node]:
    """Newest first, and not yet past the gate."""
    nodes = call.graph.nodes
    keys = nodes.keys_with(facet, Slot.address(name.namespace, name.key), (space.id for space in stores))
    return sorted(nodes.by_keys(keys), key=_newness, reverse=True)


def _newness(node: Node) -> tuple[int, datetime, str]:
    return _slot(node).version, node.created_at, node.id


def _next_version(versions: list[Node]) -> int:
    """If the newest is superseded, the one after it was erased, and that number is not used again."""
    return _slot(versions[0]).version + (2 if versions[0].superseded_at else 1) if versions else 1


def _page(call: Call, request: Paged, nodes: list[Node]) -> tuple[list[SharedValue], dict[str, Any]]:
    readable, end = list(filter(call.gate.may_read, nodes)), request.cursor + request.limit
    page = [_view(call, node) for node in call.gate.admit(readable[request.cursor : end], as_use=False)]
    return page, {"withheld": len(nodes) - len(readable), "next_cursor": end if end < len(readable) else None}


def _view(call: Call, node: Admitted) -> SharedValue:
    return _with_value(call, node, node.metadata, [])


def _with_value(call: Call, node: Node, metadata: dict[str, Any], warnings: list[str]) -> SharedValue:
    space = call.graph.spaces[node.space]
    return SharedValue(
        **dict(_slot(node)),
        id=node.id,
        value=next(iter(metadata.values()), "[SEALED:secret]"),
        level=node.level,
        sealed=node.sealed,
        agent=node.author,
        session=next(iter(node.sessions), None),
        at=node.created_at,
        expires_at=node.expires_at,
        location=space.location,
        context=space.name,
        warnings=warnings,
    )


def _slot(node: Node) -> Slot:
    assert node.slot is not None
    return node.slot


HANDLERS = [bind(GET, get), bind(HISTORY, history), bind(LIST, list_values), bind(SET, set_value)]
