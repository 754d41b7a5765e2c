"""What colour a node has. The tag on its box says the same in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Literal

from vault.model.neighbourhood import DrawnNode
from vault.model.vocabulary import NodeType, Severity
from widgets.graph.canvas import NodeStyle, fit, plain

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
_CODE = {
    "package": NodeStyle("▣ package", "$series-6"),
    "file": NodeStyle("□ file", "$series-1"),
    "class": NodeStyle("◈ class", "$series-4"),
    "type": NodeStyle("◈ type", "$series-4"),
    "function": NodeStyle("ƒ function", "$series-3"),
    "method": NodeStyle("ƒ method", "$series-7"),
}
_LONGEST_KIND = 14


def _of_type(spot: DrawnNode) -> NodeStyle:
    look = _TYPES[spot.type]
    if spot.type is NodeType.ENTITY and spot.kind:
        return _CODE.get(spot.kind) or NodeStyle(f"◆ {fit(plain(spot.kind), _LONGEST_KIND)}", look.colour)
    return look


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
            return _of_type(spot)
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
        # An entity's own kinds share one colour, and so one entry.
        present_looks = {
            look if (look := _of_type(spot)) in _CODE.values() else _TYPES[spot.type] for spot in drawn
        }
        return [look for look in (*_CODE.values(), *_TYPES.values()) if look in present_looks]
