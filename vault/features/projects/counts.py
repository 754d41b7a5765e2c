"""The projects, with how much each holds."""

from collections import defaultdict

from vault.access.call import Call
from vault.features.projects.listing import list_projects
from vault.features.sessions.reading import readable_heads
from vault.model.graph import DEFAULT_CONTEXT, Space
from vault.operations.base import Nothing
from vault.operations.projects import CountedProject, CountedProjects


def count_projects(call: Call, request: Nothing) -> CountedProjects:
    catalog, directory = call.indexes.catalog, call.graph.directory
    memories = catalog.count_by_space(call.now, only_memories=True)
    sessions = catalog.count_of(readable_heads(call))
    spaces: dict[str, list[Space]] = defaultdict(list)
    for space in call.graph.spaces:
        if space.project:
            spaces[directory.head(space.project)].append(space)
    counted = []
    for view in list_projects(call, request).projects:
        stores = [space for space in spaces[view.id] if space.kind == "store"]
        usual = max(stores, key=lambda each: (each.name == DEFAULT_CONTEXT, memories[each.id]), default=None)
        counted.append(
            CountedProject(
                **dict(view),
                own_name=directory.plain_name(view.id),
                memories=sum(memories[space.id] for space in stores),
                sessions=sum(sessions[space.id] for space in spaces[view.id]),
                store=usual.id if usual else None,
            )
        )
    return CountedProjects(projects=counted)
