"""The reviewer's say over projects. A decision names them by id, so that a replica can check its warrant."""

from typing import Annotated

from pydantic import AfterValidator, Field

from vault.model.base import Model, Request
from vault.model.caller import Checkout
from vault.model.fields import Id
from vault.operations.base import Nothing, Operation


def _check_name(name: str) -> str:
    if "/" in name or not name.isprintable() or not name.strip() or name != name.strip():
        raise ValueError('must be printable text with no "/" in it, and no space at either end')
    return name


class ProjectView(Model):
    id: str
    name: str
    remotes: list[str]
    folders: list[str]
    """On this machine."""
    links: list[str]
    """The ids of the projects that its agents may read."""


class Projects(Model):
    projects: list[ProjectView]


class CountedProject(ProjectView):
    own_name: str
    """Without what tells it from a namesake."""
    memories: int
    sessions: int
    store: str | None
    """The id of its usual store or, failing that, its fullest."""


class CountedProjects(Model):
    projects: list[CountedProject]


class FindProjectRequest(Request):
    word: Annotated[str, Field(min_length=1, max_length=8192)]
    """An id, a name or a folder, as it was typed."""
    folder: Annotated[str, Field(max_length=8192)] | None = None
    """The word as a whole path, since the folder may be gone."""
    checkout: Checkout | None = None
    """What is in that folder."""


class FoundProject(ProjectView):
    turn: int
    """For the next decision."""


class Decide(Request):
    project: Id
    turn: Annotated[int, Field(ge=1, le=2**31)]
    """Signed with the rest, so that an old warrant can't overrule a later one."""


class RenameProjectRequest(Decide):
    name: Annotated[str, Field(max_length=200), AfterValidator(_check_name)]


class TwoProjects(Decide):
    other: Id


class DetachRequest(Request):
    checkout: Checkout


LIST_PROJECTS = Operation("projects.list", Nothing, Projects, reviewer_only=True)
COUNT_PROJECTS = Operation("projects.count", Nothing, CountedProjects, reviewer_only=True, only_reads=True)
FIND_PROJECT = Operation("projects.find", FindProjectRequest, FoundProject, reviewer_only=True)
RENAME_PROJECT = Operation("projects.rename", RenameProjectRequest, ProjectView, reviewer_only=True)
MERGE_PROJECTS = Operation("projects.merge", TwoProjects, ProjectView, reviewer_only=True)
LINK_PROJECTS = Operation("projects.link", TwoProjects, ProjectView, reviewer_only=True)
UNLINK_PROJECTS = Operation("projects.unlink", TwoProjects, ProjectView, reviewer_only=True)
DETACH_FOLDER = Operation("projects.detach", DetachRequest, ProjectView, reviewer_only=True)
