"""Making a run graph. Whoever makes it is its coordinator."""

from itertools import count

from vault.access.call import Call
from vault.features.runs.run_graph import cross_run_refusal, graphs_named
from vault.governance.isolation import is_inherited, may_write_run
from vault.model.events import EventType
from vault.model.graph import GraphSettings, Space
from vault.operations.runs.graphs import CreateGraphRequest, GraphCreated


def create(call: Call, request: CreateGraphRequest) -> GraphCreated:
    """Creates the graph unless it exists, so every agent of a run may begin with this."""
    space = _existing(call, request.graph_id)
    created = space is None
    if space is None:
        settings = GraphSettings(**request.model_dump(include=set(GraphSettings.model_fields)))
        space = _new(call, request.graph_id, settings)
    return GraphCreated(
        graph_id=space.name,
        created=created,
        run_id=space.run or "",
        coordinator=space.creator,
        created_at=space.created_at,
        **dict(space.settings or GraphSettings()),
    )


def _existing(call: Call, graph_id: str) -> Space | None:
    rules, run = call.policy.graph_isolation, call.caller.run
    for space in graphs_named(call, graph_id):
        if call.governance.lifetimes.is_due(space, call.now):
            continue
        if may_write_run(rules, run, space):
            if not call.caller.is_reviewer:
                call.governance.lifetimes.note_access(space, call.now)
            return space
        if not (rules.strict_mode.graph_id_includes_run_id or is_inherited(rules, run, space)):
            raise cross_run_refusal(call, space, write=True)
    return None


def _new(call: Call, graph_id: str, settings: GraphSettings) -> Space:
    call.require_plain(graph_id=graph_id)
    graph, caller = call.graph, call.caller
    # A graph that was closed keeps its id, so one of the same name is a new generation.
    ids = (graph.ids.id_for("run", caller.project_id, caller.run, graph_id, number) for number in count())
    space = Space(
        id=next(space_id for space_id in ids if graph.spaces.get(space_id) is None),
        kind="run",
        project=caller.project_id,
        name=graph_id,
        created_at=call.now,
        creator=caller.agent,
        run=caller.run,
        settings=settings,
    )
    call.audit("graph_created", None, space=space.id, run=caller.run)
    call.publish(EventType.GRAPH_CHANGED, None, space=space.id)
    return graph.spaces.add(call.author, space.id, space)
