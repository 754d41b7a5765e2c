"""The operations of projects, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.projects import deciding, listing
from vault.operations import projects

HANDLERS = [
    bind(projects.DETACH_FOLDER, deciding.detach),
    bind(projects.LINK_PROJECTS, deciding.link),
    bind(projects.MERGE_PROJECTS, deciding.merge),
    bind(projects.RENAME_PROJECT, deciding.rename),
    bind(projects.UNLINK_PROJECTS, deciding.unlink),
    bind(projects.FIND_PROJECT, listing.find),
    bind(projects.LIST_PROJECTS, listing.list_projects),
]
