"""Warnings about a fact that will go stale, and about a `*_Current` entity that has grown too large."""

from vault.access.call import Call
from vault.access.marks import evidence_id
from vault.model.graph import Node
from vault.model.vocabulary import NodeType, Tier
from vault.text.cues.blockers import is_blocker, names_blockers, says_resolved
from vault.text.cues.transience import Reason, why_transient

MOST_FACTS = 20
MOST_CHARACTERS = 4000
CURRENT_SUFFIX = "_current"

WHAT: dict[Reason, str] = {
    "head": "an exact head SHA",
    "ci": "a CI status",
    "review": "a mergeable or review status",
    "scratch": "a branch's scratch note",
}


def durability_warnings(call: Call, node: Node) -> list[str]:
    """The warnings for a node that was just stored. Call it in a transaction."""
    warnings = []
    if reason := transient(call, node):
        warnings.append(
            f"transient: this records {WHAT[reason]}, which will go stale. Read that live instead, "
            "give it a ttl, or tag it blocker if it is the blocker"
        )
    warnings += [
        f"overgrown: {name} holds more than {MOST_FACTS} facts or {MOST_CHARACTERS:,} characters. "
        "Keep it compact: remove or replace what is stale (`lockleaf tidy` lists it)"
        for name in node.about
        if is_current(name) and is_overgrown(call, node.space, name)
    ]
    return warnings


def transient(call: Call, node: Node) -> Reason | None:
    """Why it will go stale. A ttl, an episode and the blocker itself are all passing state on purpose."""
    if node.type is not NodeType.FACT or node.ttl_at or is_history(node):
        return None
    reason = why_transient(node)
    if reason is None or is_blocker(node) or _is_about_a_blocker(call, node):
        return None
    return None if node.upheld and evidence_id(call, _records(reason)) in node.upheld else reason


def passing_state(call: Call, node: Node) -> str | None:
    """`transient`, in words."""
    return _records(reason) if (reason := transient(call, node)) else None


def _records(reason: Reason) -> str:
    return f"it records {WHAT[reason]}"


def is_history(node: Node) -> bool:
    """Whether it records what happened, which stays true."""
    return bool(node.derived_from) or (node.tier is Tier.EPISODIC and not any(map(is_current, node.about)))


def is_current(name: str) -> bool:
    return name.casefold().endswith(CURRENT_SUFFIX)


def is_overgrown(call: Call, space_id: str, name: str) -> bool:
    """Whether the readable facts about a name are too many or too long, counting this transaction's."""
    about = call.graph.stores.sizes_about(space_id, name, call.now)
    sizes = [size for label, size in about if call.gate.may_read_label(label)]
    return len(sizes) > MOST_FACTS or sum(sizes) > MOST_CHARACTERS


def _is_about_a_blocker(call: Call, node: Node) -> bool:
    if not node.about or says_resolved(node):
        return False
    subjects = call.graph.nodes.named_any([node.space], (name.casefold() for name in node.about))
    return any(names_blockers(subject.kind) for subject in call.gate.visible(subjects))
