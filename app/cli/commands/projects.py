"""Listing projects, and the reviewer's say over them. Each of these needs the passphrase."""

import os
from pathlib import Path

import click

from app.cli import layout
from app.cli.options import PATH, command, group
from app.cli.session import Session
from vault.errors import Invalid
from vault.formats.checkout import find_checkout
from vault.model.claims import folder_claim
from vault.operations.base import Nothing, Operation
from vault.operations.projects import (
    DETACH_FOLDER,
    FIND_PROJECT,
    LINK_PROJECTS,
    LIST_PROJECTS,
    MERGE_PROJECTS,
    RENAME_PROJECT,
    UNLINK_PROJECTS,
    DetachRequest,
    FindProjectRequest,
    FoundProject,
    ProjectView,
    RenameProjectRequest,
    TwoProjects,
)

projects = group(
    "projects",
    "List, rename, merge, detach or link projects.",
    example="lockleaf projects list\nlockleaf projects link . ~/code/upstream",
)


@command("list", parent=projects, example="lockleaf projects list")
def list_projects(session: Session) -> None:
    """List every project, with its remotes, its folders on this machine and the projects that it reads."""
    listed = session.reviewer.call(LIST_PROJECTS, Nothing()).projects
    names = {project.id: project.name for project in listed}
    described = [
        layout.fields(
            {
                "Project": project.name,
                "Id": project.id,
                "Remotes": ", ".join(project.remotes) or None,
                "Folders": ", ".join(project.folders) or None,
                "Reads": ", ".join(names[other] for other in project.links) or None,
            }
        )
        for project in listed
    ]
    session.print(listed, "\n\n".join(described) or "There is no project yet.")


@command(parent=projects, example="lockleaf projects rename ~/work/app billing")
@click.argument("which", metavar="PROJECT")
@click.argument("name")
def rename(session: Session, which: str, name: str) -> None:
    """Give a project another name. PROJECT is an id, a name or a folder."""
    before = _find(session, which)
    after = session.reviewer.call(
        RENAME_PROJECT, RenameProjectRequest.parse({"project": before.id, "name": name, "turn": before.turn})
    )
    session.print(after, layout.one_line(f"{before.name} is called {after.name}."))


@command(parent=projects, example="lockleaf projects merge old-shop shop")
@click.argument("source")
@click.argument("target")
def merge(session: Session, source: str, target: str) -> None:
    """Make one project of two, under TARGET's name. Nothing is lost, and it can't be undone.

    Each is an id, a name or a folder.
    """
    _decide(session, MERGE_PROJECTS, source, target, "{} is merged into {}.")


@command(parent=projects, example="lockleaf projects detach ~/code/second-shop")
@click.argument("folder", metavar="DIR", type=PATH)
def detach(session: Session, folder: Path) -> None:
    """Give a clone, a worktree or a subfolder an empty project of its own.

    What was stored from it so far stays in the project that it leaves.
    """
    checkout = find_checkout(folder, named=True) if folder.is_dir() else None
    if checkout is None:
        raise Invalid(f"{folder} is not a folder; name the folder that is to have its own project")
    project = session.reviewer.call(DETACH_FOLDER, DetachRequest(checkout=checkout))
    said = f"{folder.resolve()} has its own project, {project.name} ({project.id})."
    session.print(project, layout.one_line(said))


@command(parent=projects, example="lockleaf projects link fork upstream")
@click.argument("reader")
@click.argument("other")
def link(session: Session, reader: str, other: str) -> None:
    """Let READER's agents read OTHER's memories, but not change them.

    Each is an id, a name or a folder.
    """
    _decide(session, LINK_PROJECTS, reader, other, "Agents in {} may read {}.")


@command(parent=projects, example="lockleaf projects unlink fork upstream")
@click.argument("reader")
@click.argument("other")
def unlink(session: Session, reader: str, other: str) -> None:
    """Stop READER's agents from reading OTHER, and replies from suggesting a link or a merge."""
    _decide(session, UNLINK_PROJECTS, reader, other, "Agents in {} do not read {}.")


def _decide(
    session: Session, operation: Operation[TwoProjects, ProjectView], first: str, second: str, outcome: str
) -> None:
    project, other = _find(session, first), _find(session, second)
    reply = session.reviewer.call(
        operation, TwoProjects(project=project.id, other=other.id, turn=project.turn)
    )
    session.print(reply, layout.one_line(outcome.format(project.name, other.name)))


def _find(session: Session, word: str) -> FoundProject:
    folder = Path(os.path.realpath(str(PATH(word))))
    # Unlike `Path.is_dir`, it takes a name that is too long for a path.
    checkout = find_checkout(folder) if os.path.isdir(folder) else None  # noqa: PTH112
    request = {
        "word": word.encode(errors="replace").decode(),
        "folder": folder_claim(folder),
        "checkout": checkout,
    }
    return session.reviewer.call(FIND_PROJECT, FindProjectRequest.parse(request))
