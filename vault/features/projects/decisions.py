"""Renaming, merging, linking and detaching."""

from vault.access.call import Call
from vault.errors import Conflict, Invalid, NotFound
from vault.features.projects.listing import next_turn, views_of
from vault.graph.projects import decision_of
from vault.model.events import EventType
from vault.operations.projects import Decide, DetachRequest, ProjectView, RenameProjectRequest, TwoProjects


def rename(call: Call, request: RenameProjectRequest) -> ProjectView:
    call.require_plain(name=request.name)
    return _decide(call, "rename", request)


def merge(call: Call, request: TwoProjects) -> ProjectView:
    return _decide(call, "merge", request)


def link(call: Call, request: TwoProjects) -> ProjectView:
    return _decide(call, "link", request)


def unlink(call: Call, request: TwoProjects) -> ProjectView:
    """Keeps two projects apart. If they were never linked, replies stop suggesting a link or a merge."""
    return _decide(call, "unlink", request)


def detach(call: Call, request: DetachRequest) -> ProjectView:
    return _done(call, "project_detached", call.services.checkouts.detach(call.author, request.checkout))


def _decide(call: Call, action: str, request: Decide) -> ProjectView:
    graph = call.graph
    decision = decision_of(graph.ids, action, dict(request))
    projects = [decision.project, *filter(None, [decision.other])]
    if not all(map(graph.projects.get, projects)):
        raise NotFound("no project has that id; see `lockleaf projects list`")
    if len(set(map(graph.directory.head, projects))) < len(projects):
        raise Invalid("those two are one project already; name two different ones")
    if request.turn != next_turn(call):
        raise Conflict("the projects changed meanwhile; look at `lockleaf projects list`, and try again")
    graph.decisions.add(call.author, decision.id, decision)
    details = decision.model_dump(include={"other", "name"}, exclude_none=True)
    return _done(call, decision.event, decision.project, **details)


def _done(call: Call, event: str, project: str, **details: str) -> ProjectView:
    call.audit(event, None, project=project, **details)
    call.publish(EventType.GRAPH_CHANGED, None)
    return views_of(call, [project])[0]
