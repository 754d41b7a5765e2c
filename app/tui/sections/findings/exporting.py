"""Writing a run graph or its synthesis to a file, at once or from a form."""

from functools import partial
from typing import get_args

from app.tui.section import Section
from vault.model.display import counted, printable
from vault.model.policy.run_graphs import GraphFormat
from vault.model.review import ListedGraph
from vault.model.vocabulary import Severity
from vault.operations.export import EXPORT_GRAPH, Algorithm, ClusterKey, ExportGraphRequest
from vault.operations.runs.review import SAVE_REPORT, SaveReportRequest
from widgets.form_dialog import FormDialog, FormField, Values

_REPORT = "markdown"
_NOT_ENCRYPTED = "The file is not encrypted."


def _optional(nothing: str, names: tuple[str, ...]) -> dict[str, str]:
    return {"": nothing} | {str(name): name.replace("_", " ") for name in names}


_FORMATS = {_REPORT: "markdown (the synthesis)"} | {name: name for name in ("sarif", *get_args(GraphFormat))}
_ENTRIES = (
    FormField("output_path", "File", placeholder="by default, in the vault's exports folder", is_path=True),
    FormField("format", "Format", choices=_FORMATS),
    FormField("overwrite", "Overwrite", choices={"": "no", "yes": "yes"}),
    FormField("include_restricted", "Restricted", choices={"": "leave out", "yes": "include"}),
    FormField("inferred", "Inferred", choices={"": "include", "no": "leave out"}),
    FormField("min_severity", "At least", choices=_optional("any severity", tuple(Severity))),
    FormField("node_types", "Node types", placeholder="all, or such as: finding, entity"),
    FormField("agents", "Agents", placeholder="all, or names with commas"),
    FormField("algorithm", "Layout", choices=_optional("none", get_args(Algorithm))),
    FormField("cluster_by", "Cluster by", choices=_optional("nothing", get_args(ClusterKey))),
    FormField("collapse_threshold", "Collapse", placeholder="never, or clusters above this many nodes"),
)


def export_form(section: Section, graph: ListedGraph) -> FormDialog:
    submit = partial(write, section, graph)
    return FormDialog(f"Export {graph.graph_id}", _ENTRIES, "Export", submit=submit, note=_NOT_ENCRYPTED)


async def write(section: Section, graph: ListedGraph, values: Values) -> None:
    aside, given = (
        section.session.reviewer.call_aside,
        {name: value for name, value in values.items() if value},
    )
    if given["format"] == _REPORT:
        done = await section.session.run(aside, SAVE_REPORT, _report_request(graph, given))
        what = "the synthesis"
    else:
        done = await section.session.run(aside, EXPORT_GRAPH, _graph_request(graph, given))
        what = f"{counted(done.node_count, 'node')} and {counted(done.edge_count, 'edge')}"
        what = counted(done.node_count, "finding") if done.format == "sarif" else what
    withheld = f" {done.withheld:,} withheld by level." if done.withheld else ""
    section.notify(printable(f"Wrote {what} to {done.output_path}.{withheld}"), markup=False, timeout=10)


def _report_request(graph: ListedGraph, given: Values) -> SaveReportRequest:
    del given["format"]
    if unusable := [
        e.label for e in _ENTRIES if e.name in given.keys() - SaveReportRequest.model_fields.keys()
    ]:
        raise ValueError(
            f"The synthesis covers the whole graph. Reset {', '.join(unusable)}, or change format."
        )
    return SaveReportRequest.parse({"space": graph.space, **given})


def _graph_request(graph: ListedGraph, given: Values) -> ExportGraphRequest:
    filters = {
        "min_severity": given.pop("min_severity", None),
        "include_inferred": given.pop("inferred", True),
        **{
            name: [word.strip() for word in given.pop(name, "").split(",") if word.strip()]
            for name in ("node_types", "agents")
        },
    }
    layout = {name: given.pop(name, None) for name in ("algorithm", "cluster_by", "collapse_threshold")}
    return ExportGraphRequest.parse({"graph_id": graph.space, "filters": filters, "layout": layout, **given})
