"""Applying a pipeline file's KnowledgeCurator nodes."""

from dataclasses import dataclass
from pathlib import Path

import click

from app.cli import layout, streams
from app.cli.options import PATH, command, group
from app.cli.session import Session
from app.text_files import read_text
from vault.errors import VaultError, error_for
from vault.formats.pipeline_file import Pipeline, PipelineStep
from vault.model.display import counted, printable
from vault.model.graph import GraphSettings
from vault.operations.export import EXPORT_GRAPH, SYNTHESIZE, Exported, Synthesis, SynthesizeRequest
from vault.operations.runs.graphs import CREATE_GRAPH, GraphCreated

pipeline = group(
    "pipeline", "Run a pipeline file's KnowledgeCurator nodes.", example="lockleaf pipeline apply review.yaml"
)


@dataclass
class _Applied:
    id: str
    action: str
    graph_id: str
    result: GraphCreated | Synthesis | Exported


@command(
    parent=pipeline,
    example="lockleaf pipeline apply review.yaml --run-id pr-12\n"
    "lockleaf pipeline apply review.yaml --run-id pr-12 --node synthesize",
)
@click.argument("file", type=PATH)
@click.option("--node", "only", metavar="ID", multiple=True, help="Apply only this node. May be repeated.")
def apply(session: Session, file: Path, only: tuple[str, ...]) -> None:
    """Create, synthesize and export graphs as the file's KnowledgeCurator nodes say.

    Its other nodes are left to your own runner. Apply it before they start, and again once they are done.
    """
    plan = Pipeline(read_text(file), file.name or "-")
    known = [step.id for step in plan.steps]
    if not set(only) <= set(known):
        raise click.UsageError(f"--node must be one of {layout.one_line(known)}.")
    notes = list(plan.notes())
    applied = [_apply(session, step, notes) for step in plan.steps if not only or step.id in only]
    if not session.as_json:
        for note in notes:
            streams.tell(note)
        if plan.others:
            streams.tell(f"Left to your runner: {layout.one_line(plan.others)}.")
    reply = {"name": plan.name, "applied": applied, "skipped": plan.others, "notes": notes}
    session.print(reply, lambda: "\n".join(map(_describe, applied)))


def _apply(session: Session, step: PipelineStep, notes: list[str]) -> _Applied:
    client = session.client
    result: GraphCreated | Synthesis | Exported
    try:
        if step.create:
            result = client.call(CREATE_GRAPH, step.create)
            asked = step.create.model_dump(include=set(GraphSettings.model_fields), exclude_unset=True)
            if other := [key for key, value in asked.items() if getattr(result, key) != value]:
                notes.append(f"{step.place}: the graph exists, and keeps its own {', '.join(other)}.")
        if isinstance(step.then, SynthesizeRequest):
            result = client.call(SYNTHESIZE, step.then)
        elif step.then:
            result = client.call(EXPORT_GRAPH, step.then)
    except VaultError as error:
        raise error_for(error.code, f"{step.place}: {error.message}") from None
    return _Applied(step.id, step.action, step.graph_id, result)


def _describe(applied: _Applied) -> str:
    result, graph = applied.result, applied.graph_id
    if isinstance(result, GraphCreated):
        done = "created" if result.created else "found"
        return layout.one_line(f"{applied.id}: {done} {graph} in the run {result.run_id}.")
    if isinstance(result, Exported):
        count = counted(result.node_count, "node")
        return layout.one_line(f"{applied.id}: exported {count} of {graph} to {result.output_path}")
    if result.content is not None:
        return printable(result.content).rstrip()
    found = counted(result.graph_stats.findings, "finding")
    lines = [f"{applied.id}: {graph} holds {found}."]
    lines += [
        f"  {group.severity}: {item}" for group in result.findings_summary or [] for item in group.items
    ]
    lines += [f"  {insight}" for insight in result.architecture_insights or []]
    return "\n".join(map(layout.one_line, lines))
