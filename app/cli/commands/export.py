"""Writing a run graph or a store to a file."""

from pathlib import Path
from typing import Any, get_args

import click

from app.cli import layout, streams
from app.cli.options import command
from app.cli.session import Session
from vault.model.policy.run_graphs import ExportFormat
from vault.operations.base import Operation
from vault.operations.export import (
    EXPORT_GRAPH,
    EXPORT_STORE,
    Algorithm,
    ClusterKey,
    Exported,
    ExportFilters,
    ExportLayout,
)

_BY_SUFFIX = {
    ".graphml": "graphml",
    ".dot": "dot",
    ".gv": "dot",
    ".cyjs": "cytoscape",
    ".jsonl": "jsonl",
    ".md": "markdown",
    ".sarif": "sarif",
}
_STORE_OPTIONS = ("location", "context", "all_projects")


def _choices(names: object) -> str:
    return "|".join(get_args(names))


@command(
    example="lockleaf export --graph review-1 -o review.dot\nlockleaf export memories.md\n"
    "lockleaf export memory.jsonl"
)
@click.argument("file", required=False)
@click.option("--graph", "--graph-id", "graph_id", metavar="ID", help="A run graph, instead of the stores.")
@click.option("--location", metavar="project|global", help="Only this store.")
@click.option("--context", metavar="NAME", help="Only this part of a store.")
@click.option("--all-projects", is_flag=True, help="Every project's store. Needs the passphrase.")
@click.option(
    "--format",
    metavar=f"{_choices(ExportFormat)}|sarif|aim",
    help="By default as the file's suffix says, or json.",
)
@click.option("-o", "--output", "--output-path", "output_path", metavar="PATH", help="The same as FILE.")
@click.option("--overwrite", "--force", is_flag=True, help="Replace the file if it exists.")
@click.option(
    "--node-type", "--node-types", "node_types", metavar="TYPE,...", multiple=True, help="Only these types."
)
@click.option("--min-severity", metavar="SEVERITY", help="Leave out findings below this.")
@click.option("--by", "agents", metavar="AGENT", multiple=True, help="Only what this agent reported.")
@click.option("--inferred/--no-inferred", "include_inferred", default=True, help="Keep what rules derived.")
@click.option("--layout", "algorithm", metavar=_choices(Algorithm), help="Give each node a position.")
@click.option("--cluster-by", metavar=_choices(ClusterKey), help="Group the nodes.")
@click.option("--collapse-threshold", type=int, metavar="N", help="A cluster of more nodes becomes one.")
@click.option(
    "--include-restricted",
    "--include-sensitive",
    is_flag=True,
    help="Sensitive content too. Needs the passphrase.",
)
@click.option("--include-secrets", is_flag=True, help="That, and secrets in the clear. Needs the passphrase.")
@click.option("--approval-token", metavar="ID", help="An approved request, if the policy asks for one.")
@click.option("--dry-run", is_flag=True, help="Only say what would be written.")
def export(session: Session, file: str | None, include_secrets: bool, **options: Any) -> None:
    """Write a run graph, or this project's and the global store, to a file. The file is not encrypted.

    FILE may be a folder, or - for stdout. Without it, the file goes to `exports` in the vault's folder.
    """
    if file is not None and options["output_path"] is not None:
        raise click.UsageError("Give FILE or --output, not both.")
    options["output_path"] = options["output_path"] if file is None else file
    options["inline"] = options["output_path"] == "-"
    options["include_restricted"] |= include_secrets
    operation, arguments = _request(options)
    # Nobody should type a passphrase only to hear of a misspelt option.
    request = operation.request.parse(arguments)
    needs_person = include_secrets or arguments.get("all_projects")
    needs_person = needs_person or (request.include_restricted and not request.approval_token)
    client = session.reviewer if needs_person else session.client
    if include_secrets and not request.dry_run:
        sealed = client.call(operation, request.model_copy(update={"dry_run": True})).sealed
        request.opened = {memory: session.reviewer.read_secret(memory) for memory in sealed}
    exported = client.call(operation, request)
    summary = _describe(exported, request.include_restricted, include_secrets)
    if exported.content is None or session.as_json:
        session.print(exported, summary)
    else:
        streams.print_document(exported.content)
        streams.tell(summary)


def _request(options: dict[str, Any]) -> tuple[Operation[Any, Exported], dict[str, Any]]:
    name = (options["output_path"] or "").lower().replace(".sarif.json", ".sarif")
    options["format"] = options["format"] or _BY_SUFFIX.get(Path(name).suffix)
    options["node_types"], options["agents"] = ",".join(options["node_types"]), list(options["agents"])
    options["filters"] = {name: options.pop(name) for name in ExportFilters.model_fields}
    options["layout"] = {name: options.pop(name) for name in ExportLayout.model_fields}
    if options["graph_id"] is None:
        return EXPORT_STORE, options
    if any(options[name] for name in _STORE_OPTIONS):
        raise click.UsageError("--graph can't go with --location, --context or --all-projects.")
    return EXPORT_GRAPH, {name: value for name, value in options.items() if name not in _STORE_OPTIONS}


def _describe(exported: Exported, with_restricted: bool, with_secrets: bool) -> str:
    withheld = "by the policy" if with_restricted else "by level; see --include-restricted"
    stubs = "as stubs only" + ("" if with_secrets else "; see --include-secrets")
    return layout.fields(
        {
            "Would write" if exported.dry_run else "Wrote": exported.output_path,
            "Format": exported.format,
            "Nodes": str(exported.node_count),
            "Edges": str(exported.edge_count),
            "Withheld": f"{exported.withheld}, {withheld}" if exported.withheld else None,
            "Secrets": f"{len(exported.sealed)}, {stubs}" if exported.sealed else None,
        }
    )
