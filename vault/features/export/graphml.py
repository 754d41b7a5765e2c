"""GraphML. Its attributes are flat, so lists and metadata are written as JSON text."""

import json
import re
from io import BytesIO
from typing import Any

from vault.features.export.export_graph import ExportGraph, fields_of
from vault.model.display import as_references

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_graphml(export: ExportGraph) -> str:
    import networkx as nx

    network: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    network.graph.update(_flat({"name": export.name, **export.layout}))
    for node in export.nodes:
        attributes = _flat(fields_of(node))
        network.add_node(attributes.pop("id"), **attributes)
    for edge in export.edges:
        attributes = _flat(fields_of(edge))
        network.add_edge(
            attributes.pop("source"), attributes.pop("target"), attributes.pop("id"), **attributes
        )
    document = BytesIO()
    nx.write_graphml_xml(network, document, named_key_ids=False)
    # This also keeps a carriage return, which a parser would read as a line feed.
    return as_references(document.getvalue().decode())


def _flat(fields: dict[str, Any]) -> dict[str, Any]:
    def flat(value: Any) -> Any:
        if isinstance(value, dict | list):
            value = json.dumps(value, ensure_ascii=False)
        if isinstance(value, str):
            return _NOT_IN_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), value)
        return value

    return {name: flat(value) for name, value in fields.items()}
