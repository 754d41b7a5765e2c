"""Tells which project a checkout is, so that moving the folder or adding a remote loses nothing."""

from itertools import count

from vault.graph.graph import Graph
from vault.model.caller import Checkout
from vault.model.graph import Project
from vault.storage.changes import Author
from vault.storage.database import Database


def recognise(db: Database, graph: Graph, author: Author, checkout: Checkout) -> list[Project]:
    """The projects that the checkout may read; it writes to the first.

    There are two when a folder with memories of its own gains a remote that another clone has used.
    """
    by_remote = [project for project in graph.projects if checkout.remote in project.remotes]
    by_folder = [graph.projects[project_id] for project_id in _seen_in_folder(db, checkout)]
    if not by_folder:
        by_folder = by_remote[:1] or [_create(db, graph, author, checkout)]
    elif checkout.remote and not by_remote:
        gained = by_folder[0].model_copy(update={"remotes": [checkout.remote]})
        by_folder[0] = graph.projects.add(author, gained.id, gained)
    for project in by_folder:
        _note_folder(db, project, checkout)
    return list({project.id: project for project in (*by_remote, *by_folder)}.values())


def _seen_in_folder(db: Database, checkout: Checkout) -> list[str]:
    # A known path is not enough once another repository has taken the place of one with a remote.
    return db.column(
        """SELECT DISTINCT project FROM checkouts
           WHERE mark = ?1 OR (path = ?2 AND (remote IS NULL OR remote = ?3)) ORDER BY project""",
        (checkout.mark, checkout.path, checkout.remote),
    )


def _create(db: Database, graph: Graph, author: Author, checkout: Checkout) -> Project:
    """Replicas agree on the id. Without a remote it comes from the path, unless that project has moved."""
    by_path = (graph.ids.id_for("project", checkout.path, number) for number in count())
    unused = (new for new in by_path if not db.value("SELECT 1 FROM checkouts WHERE project = ?", (new,)))
    project = Project(
        id=graph.ids.id_for("project", checkout.remote) if checkout.remote else next(unused),
        name=checkout.name,
        remotes=[checkout.remote] if checkout.remote else [],
    )
    return graph.projects.add(author, project.id, project)


def _note_folder(db: Database, project: Project, checkout: Checkout) -> None:
    row = (project.id, checkout.path, checkout.remote, checkout.mark)
    if row not in db.rows("SELECT project, path, remote, mark FROM checkouts WHERE project = ?", (project.id,)):
        db.execute("DELETE FROM checkouts WHERE project = ? AND mark = ?", (project.id, checkout.mark))
        db.execute("INSERT OR REPLACE INTO checkouts (project, path, remote, mark) VALUES (?, ?, ?, ?)", row)
