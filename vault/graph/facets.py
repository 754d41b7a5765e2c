"""The values by which a run graph's nodes are looked up. A match is a candidate, still to be compared."""

import re
from collections.abc import Iterator

from vault.model.graph import Node
from vault.model.vocabulary import NodeType

Facet = tuple[str, str]

_LONGEST = 120
_PROSE = "description"


def metadata_facet(name: str, value: object) -> Facet:
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    return f"meta:{name}", str(whole).casefold()[-_LONGEST:]


def is_indexed(name: str, value: object) -> bool:
    return name != _PROSE and isinstance(value, str | int | float)


def place_facet(node_type: NodeType, file: object) -> Facet:
    """Nodes of one type in one file, or in none: those that could repeat each other."""
    return metadata_facet(f"{node_type.value}:in", file or "")


def letters_facet(label: str) -> Facet:
    return "letters", re.sub(r"[\W_]+", "", label.casefold())[:_LONGEST]


def run_graph_facets(node: Node) -> Iterator[Facet]:
    if node.placeholder:
        yield "placeholder", node.text.casefold()
    if node.reporters or node.type is NodeType.FINDING:
        yield place_facet(node.type, node.metadata.get("file"))
        yield letters_facet(node.text)
        yield from (("reporter", name.casefold()) for name in node.reporters or [node.author])
        yield from (metadata_facet(*item) for item in node.metadata.items() if is_indexed(*item))
