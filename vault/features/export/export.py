"""Writes a run graph or a store to a file."""

from collections import Counter
from functools import partial
from pathlib import Path

from vault.access.call import Call
from vault.access.scope import stores_to_read
from vault.errors import Conflict, Denied, Invalid, NotFound, VaultError
from vault.features.export.approval import content_digest, obtain_approval
from vault.features.export.assembly import dry_run_size, for_export
from vault.features.export.destination import destination, write_file
from vault.features.export.formats import FORMATS
from vault.features.export.overwrite import note_export
from vault.features.export.selection import Selection, select
from vault.features.export.source import admit_source, read_source
from vault.features.runs.findings.fields import classification
from vault.features.runs.run_graph import RunGraph, open_graph
from vault.model.graph import Space
from vault.operations.export import Exported, ExportGraphRequest, ExportOptions, ExportStoreRequest

_STANDARD_OUTPUT = "standard output"


def export_graph(call: Call, request: ExportGraphRequest) -> Exported:
    with call.db.transaction():
        graph = open_graph(call, request.graph_id)
    return _audited(call, request, graph.space, graph.space.name, [graph])


def export_store(call: Call, request: ExportStoreRequest) -> Exported:
    if request.format == "sarif":
        raise Invalid("format: sarif is for the findings of a run graph; name one with --graph ID")
    if request.all_projects and not call.caller.is_reviewer:
        raise Denied("Access denied: all_projects: a person must give the passphrase")
    with call.db.reading():
        stores = stores_to_read(call, request)
    if not (request.all_projects or request.space):
        stores = [store for store in stores if store.project in (None, *call.caller.project_ids)]
    if not stores:
        raise NotFound(
            "there is no such store here, or nothing was remembered yet; check location and context"
        )
    only = stores[0] if len(stores) == 1 else None
    name = call.graph.label(only) if only else "memories"
    return _audited(call, request, only, name, [*map(RunGraph, stores)])


def _audited(
    call: Call, request: ExportOptions, space: Space | None, name: str, graphs: list[RunGraph]
) -> Exported:
    try:
        return _export(call, request, name, graphs)
    except Denied as refusal:
        call.audit_later(
            "export_denied", None, space=space and space.id, format=request.format, reason=refusal.message
        )
        raise


def _export(call: Call, request: ExportOptions, name: str, graphs: list[RunGraph]) -> Exported:
    if request.opened and not call.caller.is_reviewer:
        raise Denied("Access denied: only a person with the passphrase may export a secret")
    form = FORMATS[request.format]
    spaces = [call.graph.spaces[space_id] for graph in graphs for space_id in graph.space_ids]
    find_path = partial(_place, call, request, name, form.suffix)
    path = find_path()
    selection = select(call, read_source(call, graphs, "export"), request)
    if request.dry_run:
        return _reply(request, path, selection, *dry_run_size(call, selection, request))
    approval = obtain_approval(call, request, spaces, selection, path)
    if approval and request.wait_seconds:
        approved, selection = (
            content_digest(selection),
            select(call, read_source(call, graphs, "export"), request),
        )
        if content_digest(selection) != approved or (request.output_path and find_path() != path):
            raise Conflict("the graph or the destination changed while the request waited; ask again")
    admitted = admit_source(call, selection.source, selection.nodes)
    selection.nodes = [*admitted]
    export = for_export(call, name, admitted, selection, request)
    reply = _reply(request, path, selection, len(export.nodes), len(export.edges))
    if request.layout.algorithm:
        from vault.features.export.layouts import lay_out  # networkx is slow to load.

        lay_out(export, request.layout.algorithm)
    text = form.write(export)
    _record(call, spaces, selection, reply, approval)
    if request.inline:
        return reply.model_copy(update={"content": text})
    try:
        write_file(path, text, request.overwrite)
    except VaultError as error:
        call.audit_later("export_failed", None, space=spaces[0].id, error=error.code)
        raise
    note_export(call, path, text)
    return reply


def _place(call: Call, request: ExportOptions, name: str, suffix: str) -> Path:
    if request.inline:
        return Path(_STANDARD_OUTPUT)
    return destination(call, request.output_path, name, suffix, request.overwrite)


def _reply(request: ExportOptions, path: Path, selection: Selection, nodes: int, edges: int) -> Exported:
    return Exported(
        output_path=str(path),
        format=request.format,
        node_count=nodes,
        edge_count=edges,
        withheld=len(selection.withheld),
        sealed=[node.id for node in selection.nodes if node.sealed],
        dry_run=request.dry_run,
    )


def _record(
    call: Call, spaces: list[Space], selection: Selection, reply: Exported, approval: str | None
) -> None:
    """Audits the export before the file is written, so that nothing leaves unaudited."""
    for space in spaces:
        levels = Counter(
            classification(node.read_level) for node in selection.nodes if node.space == space.id
        )
        call.audit_later(
            "exported",
            None,
            space=space.id,
            format=reply.format,
            destination=call.classifier.masked(reply.output_path),
            nodes=dict(levels),
            approval=approval,
        )
    call.record_reads()
