"""Classifies what is stored again once the rules have changed, by a policy or by an upgrade.

Until the sweep has finished, the gate classifies each node as it is read.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from vault.access.call import Call
from vault.access.services import Services
from vault.features.exposures import note_exposure
from vault.features.sessions.storing import mask_again
from vault.governance.classification.rescan import changes_content, edges_to_names, is_lost, rescan
from vault.governance.classification.screening import Screened
from vault.model.approvals import SealedSecret
from vault.model.caller import KEEPER
from vault.model.graph import ABOUT, Content, Node, Slot
from vault.model.vocabulary import State

_STEP = 30
_MARK = re.compile(r"\[SEALED:([^\]]+)\]")


def sweep_step(services: Services) -> bool:
    """Classifies one batch of nodes again. True while there is more to do."""

    def tighten_each(keys: list[int]) -> None:
        call, masked = Call(services, KEEPER), cache(services.classifier.masked)
        for key in keys:
            # One at a time, since sealing one node may change or purge another.
            for node in services.graph.nodes.by_keys([key]):
                _tighten(call, node, masked)

    return services.governance.sweep.step(services.classifier.fingerprint, _STEP, tighten_each)


def _tighten(call: Call, node: Node, masked: Callable[[str], str]) -> None:
    """Brings one node up to the current rules. Replacing it erases its history and its edges' too."""
    screened = rescan(call.classifier, call.graph, node)
    if node.session_id:
        if changes_content(screened, node) or screened.level is not node.level:
            mask_again(call, node.session_id)
        return
    readable = [(node, screened)] if changes_content(screened, node) else []
    readable += _overwritten(call, node)
    labels = [label for label in call.graph.relations.stated_labels(node.key) if masked(label) != label]
    if not (readable or labels):
        if screened.read_level is not node.read_level:
            call.write.set_level(node, screened.read_level)
        return
    kinds = {kind for before, after in readable for kind in _newly_masked(call, before, after.visible)}
    kinds.update(kind for label in labels for kind in _credentials_in(call, Content(text=label)))
    # A duplicate that is left in the clear is erased with it.
    for duplicate in call.graph.nodes.merged_into(node):
        _tighten(call, duplicate, masked)
    new = call.write.replace(_with_full_countdown(call, node, screened), _with_secret(node, screened))
    _mask_names(call, node, new)
    note_exposure(call, node, new, kinds)


def _overwritten(call: Call, node: Node) -> list[tuple[Node, Screened]]:
    """What only its history holds, since a repeat brought another title or metadata, and must be masked."""
    if node.updated_at is None:
        return []
    bodies = (change.body for change in call.graph.log.of([node.id]) if change.action == "add")
    earlier = (Content(**{k: v for k, v in body.items() if k in Content.model_fields}) for body in bodies)
    versions = (node.model_copy(update=content.content_fields()) for content in earlier)
    screenings = ((version, rescan(call.classifier, call.graph, version)) for version in versions)
    return [(version, screened) for version, screened in screenings if changes_content(screened, version)]


def _credentials_in(call: Call, content: Content) -> set[str]:
    return {credential.rule for credential in call.classifier.scan(content).credentials()}


def _newly_masked(call: Call, before: Content, after: Content) -> set[str]:
    """The kinds of credential. A stub also loses what only could be one, which no scan names."""
    old, new = (Counter(_MARK.findall(repr(content.content_fields()))) for content in (before, after))
    return _credentials_in(call, before) or set(new - old)


def _with_secret(node: Node, screened: Screened) -> Screened:
    """So that `reveal` gives what was first stored."""
    if node.envelope is not None:
        earlier = SealedSecret.of(node)
        return replace(
            screened,
            level=node.level,
            stub_level=screened.read_level,
            secret=screened.visible,
            earlier=earlier,
        )
    if node.slot and screened.secret:
        (value,) = node.metadata.values()
        return replace(screened, secret=screened.secret.model_copy(update={"text": Slot.text_of(value)}))
    return screened


def _with_full_countdown(call: Call, node: Node, screened: Screened) -> Node:
    """A secret's period is shorter, and sealing must not send a memory straight to the archive."""
    if node.sealed or screened.secret is None or node.state(call.now) is State.ARCHIVED:
        return node
    return node.model_copy(update={"used_at": max(node.used_at, call.now)})


def _mask_names(call: Call, old: Node, new: Node) -> None:
    """A name that the stub has lost was made from the value. It is erased, unless something else needs it."""
    graph, space = call.graph, call.graph.spaces[new.space]
    for edge in edges_to_names(graph.edges, new):
        for name in graph.nodes.by_keys([edge.target_key]):
            if not is_lost(name, old, new):
                continue
            if not name.recallable and len(graph.edges.touching([name.key], limit=2)) == 1:
                call.write.purge(name, "replaced")
            elif not changes_content(rescan(call.classifier, call.graph, name), name):
                call.write.update_edge(edge, "unlinked", removed=True)
    for masked_name in (name for name in new.about if name not in old.about):
        call.write.link(new, call.write.entity(space, masked_name, level=new.read_level), ABOUT)
