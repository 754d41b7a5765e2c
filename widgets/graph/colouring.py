"""What colour a node has. The tag on its box says the same in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Literal

from vault.model.neighbourhood import DrawnNode
from vault.model.vocabulary import NodeType, Severity
from widgets.graph.canvas import NodeStyle, plain

ColourBy = Literal["type", "severity", "community"]
UNCOLOURED = NodeStyle("", "$muted")
SERIES = 7

_TYPES = {
    NodeType.ENTITY: NodeStyle("◆ entity", "$series-1"),
    NodeType.FACT: NodeStyle("● fact", "$series-2"),
    NodeType.CONCEPT: NodeStyle("◇ concept", "$series-4"),
    NodeType.PROCESS: NodeStyle("► process", "$series-3"),
    NodeType.DATA: NodeStyle("■ data", "$series-6"),
    NodeType.FINDING: NodeStyle("▲ finding", "$series-5"),
}


def community_look(rank: int) -> NodeStyle:
    return NodeStyle(f"#{rank + 1}", f"$series-{rank % SERIES + 1}")


def _lettered(rank: int) -> NodeStyle:
    """Letters, since these are ranked among those drawn and not as on the map."""
    rounds, letter = divmod(rank, len(ascii_uppercase))
    return NodeStyle(f"{ascii_uppercase[letter]}{rounds or ''}", community_look(rank).colour)


@dataclass(frozen=True)
class Colouring:
    by: ColourBy = "type"
    ranks: Mapping[str, int] = field(default_factory=dict)
    """For a node's id, its community's place in `names`."""
    names: tuple[str, ...] = ()

    def look(self, spot: DrawnNode) -> NodeStyle:
        if self.by == "type":
            return _TYPES[spot.type]
        if self.by == "severity":
            return NodeStyle(f"▲ {spot.severity}", f"${spot.severity}") if spot.severity else UNCOLOURED
        return _lettered(self.ranks[spot.id]) if spot.id in self.ranks else UNCOLOURED

    def legend(self, drawn: list[DrawnNode]) -> list[NodeStyle]:
        if self.by == "community":
            looks = [_lettered(rank) for rank in range(len(self.names))]
            named = zip(looks, self.names, strict=True)
            return [NodeStyle(f"{look.tag} {plain(name).split(',')[0]}", look.colour) for look, name in named]
        if self.by == "severity":
            present = {spot.severity for spot in drawn}
            return [NodeStyle(f"▲ {each}", f"${each}") for each in reversed(Severity) if each in present]
        return [look for kind, look in _TYPES.items() if any(spot.type is kind for spot in drawn)]
