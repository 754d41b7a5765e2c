"""What a reply says about projects that were kept apart, and about a write that found no project."""

from vault.access.call import Call
from vault.formats.checkout import without_port
from vault.model.caller import Checkout
from vault.operations.base import Scoped

_MOST_NOTES = 2
_NO_PROJECT = (
    "No project was found, so this went to the global store, which every project reads. "
    "Work in a git repository, or pass --project; location global says that you meant it."
)
# Only ids go into a command: a folder's name could be anything.
_EARLIER = (
    "Kept apart from the project {name}, which {why}. If they are one repository, a person can run "
    "`lockleaf projects merge {other} {own}`; if not, `lockleaf projects unlink {own} {other}` "
    "ends this note."
)
_RELATED = (
    "The related project {name} is not read here: it {why}. A person can run "
    "`lockleaf projects link {own} {other}` to allow that, or `unlink` to end this note."
)
_FOLDERS_OWN = (
    "The project {name} holds this folder's memories from before it had its remote, and other clones "
    "don't read them. A person can run `lockleaf projects merge {other} {own}`."
)


def write_notes(call: Call, scope: Scoped) -> list[str]:
    is_unplaced = call.caller.project_id is None and scope.location is None and scope.space is None
    return [_NO_PROJECT] if is_unplaced else project_notes(call)


def project_notes(call: Call) -> list[str]:
    """Notes on related projects that were kept apart, until the reviewer merges, links or unlinks them."""
    own, checkout = call.caller.project_id, call.caller.checkout
    if own is None or checkout is None:
        return []
    with call.db.reading():
        directory, notes = call.graph.directory, {}
        if call.services.checkouts.detachment(checkout):
            return []
        for project, wording, why in _kept_apart(call, checkout):
            other = directory.head(project)
            if other not in notes and not directory.is_settled(own, other):
                name = call.classifier.masked(directory.name(other))
                notes[other] = wording.format(name=name, why=why, own=own, other=other)
    return list(notes.values())[:_MOST_NOTES]


def _kept_apart(call: Call, checkout: Checkout) -> list[tuple[str, str, str]]:
    """Each project's id, with the wording of its note and the reason."""
    graph, checkouts = call.graph, call.services.checkouts
    sightings = [seen for seen in checkouts.sightings() if not seen.detached]
    found = [(project, _FOLDERS_OWN, "") for project in call.caller.project_ids]
    for seen in sightings:
        if seen.has_left and seen.is_of(checkout):
            found.append((seen.project, _EARLIER, "this folder was in while it had another remote"))
        elif seen.has_left and seen.path == checkout.path:
            found.append((seen.project, _EARLIER, "an earlier repository in this folder was in"))
    found += [
        (project.id, _EARLIER, "has this remote on another port")
        for project in graph.projects
        if checkout.remote and without_port(checkout.remote) in map(without_port, project.remotes)
    ]
    # Nothing is gained by merging a project that never stored anything.
    used = {graph.directory.head(space.project) for space in graph.spaces if space.project}
    found = [each for each in found if graph.directory.head(each[0]) in used]
    for remote in checkout.other_remotes:
        found += [
            (project, _RELATED, "is another of this clone's remotes")
            for project in checkouts.with_remote(remote)
        ]
    for seen in sightings:
        if not seen.has_left and seen.path == checkout.within:
            found.append((seen.project, _RELATED, "is the repository around this folder"))
        elif not seen.has_left and seen.path in (checkout.remote, *checkout.other_remotes):
            found.append((seen.project, _RELATED, "is the folder that this one was cloned from"))
    return found
