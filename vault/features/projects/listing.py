"""Listing projects, and finding the one that a person means."""

from vault.access.call import Call
from vault.errors import Invalid, NotFound
from vault.operations.base import Nothing
from vault.operations.projects import FindProjectRequest, FoundProject, Projects, ProjectView

_SHORTEST_ID = 6


def list_projects(call: Call, request: Nothing) -> Projects:
    views = views_of(call, call.graph.directory.heads)
    return Projects(projects=sorted(views, key=lambda view: view.name.casefold()))


def views_of(call: Call, projects: list[str]) -> list[ProjectView]:
    directory = call.graph.directory
    present = [seen for seen in call.services.checkouts.sightings() if not seen.has_left]
    return [
        ProjectView(
            id=head,
            name=directory.name(head),
            remotes=directory.remotes(head),
            folders=sorted({seen.folder for seen in present if directory.head(seen.project) == head}),
            links=directory.links(head),
        )
        for head in dict.fromkeys(map(directory.head, projects))
    ]


def next_turn(call: Call) -> int:
    return 1 + max((decision.turn for decision in call.graph.decisions), default=0)


def find(call: Call, request: FindProjectRequest) -> FoundProject:
    return FoundProject(**dict(_meant(call, request)), turn=next_turn(call))


def _meant(call: Call, request: FindProjectRequest) -> ProjectView:
    """An id wins. A word that is one project's name and another's folder is ambiguous."""
    directory, word = call.graph.directory, request.word
    if call.graph.projects.get(word):
        return views_of(call, [word])[0]
    named = [
        head
        for head in directory.heads
        if word.casefold() in (directory.name(head).casefold(), directory.plain_name(head).casefold())
        or (len(word) >= _SHORTEST_ID and head.startswith(word))
    ]
    found = views_of(call, [*named, *_in_folder(call, request, is_name=bool(named))])
    if not found:
        raise NotFound(f"no project has the id, name or folder {word}; see `lockleaf projects list`")
    if len(found) > 1:
        candidates = "; ".join(" ".join([each.id, each.name, *each.folders, *each.remotes]) for each in found)
        raise Invalid(f"{word} could be any of these projects, so give its id or its folder: {candidates}")
    return found[0]


def _in_folder(call: Call, request: FindProjectRequest, *, is_name: bool) -> list[str]:
    checkouts, checkout = call.services.checkouts, request.checkout
    if checkout is None:
        there = [seen for seen in checkouts.sightings() if seen.folder == request.folder]
        return [seen.project for seen in there if not seen.has_left]
    # A repository often has a subfolder with the name of a project.
    if is_name and checkout.subfolder and not checkouts.detachment(checkout):
        return []
    return checkouts.recognise(call.author, checkout)[:1]
