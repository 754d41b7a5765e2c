"""The operations of export, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.export import export, synthesis
from vault.operations.export import EXPORT_GRAPH, EXPORT_STORE, SYNTHESIZE
from vault.operations.runs.review import SAVE_REPORT

HANDLERS = [
    bind(EXPORT_GRAPH, export.export_graph),
    bind(EXPORT_STORE, export.export_store),
    bind(SAVE_REPORT, synthesis.save_report),
    bind(SYNTHESIZE, synthesis.synthesize),
]
