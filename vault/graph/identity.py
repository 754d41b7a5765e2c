"""What makes two writes the same node. An id is a keyed hash of this, of the space, and of a generation."""

from vault.model.graph import Node
from vault.model.vocabulary import NodeType, Tier

Identity = tuple[object, ...]


def named(name: str) -> Identity:
    """An entity, or any other node that is known by its name."""
    return ("named", name)


def identity_of(node: Node) -> Identity:
    """A node's identity. A fact's includes its subjects, tier and time, as well as its words."""
    if node.slot:
        return ("slot", node.slot.namespace, node.slot.key, node.slot.version, repr(node.metadata))
    if node.type is not NodeType.FACT:
        return named(node.text)
    episode = node.sessions[:1] if node.tier is Tier.EPISODIC else []
    return ("fact", " ".join(node.text.split()), sorted(node.about), node.tier, str(node.at), episode)
