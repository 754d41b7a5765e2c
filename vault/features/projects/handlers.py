"""The operations of projects, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.projects import counts, decisions, listing
from vault.operations import projects

HANDLERS = [
    bind(projects.DETACH_FOLDER, decisions.detach),
    bind(projects.LINK_PROJECTS, decisions.link),
    bind(projects.MERGE_PROJECTS, decisions.merge),
    bind(projects.RENAME_PROJECT, decisions.rename),
    bind(projects.UNLINK_PROJECTS, decisions.unlink),
    bind(projects.COUNT_PROJECTS, counts.count_projects),
    bind(projects.FIND_PROJECT, listing.find),
    bind(projects.LIST_PROJECTS, listing.list_projects),
]
