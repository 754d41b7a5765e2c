"""The reviewer raises or lowers a memory's level. What raised a false alarm does not raise it again."""

from dataclasses import replace

from vault.access.call import Call
from vault.errors import Invalid
from vault.features.exposures import drop_exposure, note_exposure
from vault.governance.classification.scan_result import ScanResult
from vault.governance.classification.screening import Screened
from vault.model.graph import Content, Node
from vault.model.vocabulary import Level
from vault.operations.policy import Reclassified, ReclassifyRequest


def reclassify(call: Call, request: ReclassifyRequest) -> Reclassified:
    node = call.gate.find(request.id)
    if request.level is node.level:
        return Reclassified(id=node.id, level=node.level)
    if node.sealed and request.content is None:
        raise Invalid("content: lowering a secret means opening its envelope, which only the reviewer can do")
    content = Content(**(request.content if node.sealed and request.content else node).content_fields())
    _update_clearances(call, node, content, request.level)
    if request.level is Level.SECRET:
        changed = call.write.replace(node, _sealed(call, node, content, request.title))
    elif node.sealed:
        changed = call.write.replace(node, Screened(content, request.level))
    else:
        changed = call.write.set_level(node, request.level)
    if request.level is Level.SECRET:
        note_exposure(call, node, changed, ())
    elif node.sealed:
        drop_exposure(call.db, node.id)
    return Reclassified(id=changed.id, level=changed.level)


def _update_clearances(call: Call, node: Node, content: Content, level: Level) -> None:
    everything = ScanResult(call.classifier.detector, content, lambda _: False)
    needs = {"credential": Level.SECRET, "personal": Level.SENSITIVE}
    clearances = call.governance.clearances
    for value, hit in everything.values.items():
        clearances.set(call.author, [value], stands=level.rank < needs[hit.kind].rank)
    # The text as a whole stands for the policy's rules, which look at metadata and type.
    if content.text not in everything.values:
        clearances.set(call.author, [content.text], stands=level.rank < node.level.rank)


def _sealed(call: Call, node: Node, content: Content, title: str | None) -> Screened:
    """With a credential in it, it gets the usual stub. Otherwise it needs a title."""
    classifier = call.classifier
    space = call.graph.spaces[node.space]
    detected = classifier.rescreen(node, space)
    if title is None and detected.secret is not None:
        return detected
    declared = classifier.declared_secret(content.model_copy(update={"title": title or content.title}))
    return replace(declared, stub_level=Level.NORMAL)
