"""Tells which project a folder on this machine is. What might be another repository is another project."""

from itertools import count
from operator import eq
from pathlib import Path, PurePath
from typing import NamedTuple

from vault.crypto.keys import random_id
from vault.formats.checkout import find_checkout, without_port
from vault.graph.graph import Graph
from vault.model.caller import Checkout
from vault.model.graph import Project
from vault.storage.changes import Author
from vault.storage.database import Database

_WHOLE = "."


class Sighting(NamedTuple):
    """A repository or a marked folder as it was last seen in a project: a row of `checkouts`."""

    project: str
    path: str
    remote: str | None
    mark: str | None
    format: int = 2
    is_founder: bool = False
    """It was in the project before it had a remote."""
    has_left: bool = False
    detached: str | None = None
    """The part of it that the reviewer gave this project: `.`, a subfolder, or a worktree's whole path."""

    @property
    def folder(self) -> str:
        return str(PurePath(self.path, self.detached or _WHOLE))

    def is_of(self, checkout: Checkout) -> bool:
        """Whether that is this very repository, or a clone of its remote in its place."""
        in_place = self.path == checkout.path
        if (
            in_place
            and self.remote is not None
            and (self.remote == checkout.remote or self.lacks_port(checkout))
        ):
            return True
        if self.mark is None or checkout.mark is None:
            return in_place and self.mark is None and self.remote is None
        # An inode, the time of writing and, after format 1, the time of the inode's last change.
        same = list(map(eq, self.mark.split("-"), checkout.mark.split("-")))
        # A copy may differ in the last alone. In its place, `chown` alters that, and some mounts the inode.
        return all(same) or (in_place and same in ([True, True, False], [False, True, True]))

    def lacks_port(self, checkout: Checkout) -> bool:
        return (
            self.format == 1 and checkout.remote is not None and self.remote == without_port(checkout.remote)
        )

    def covers(self, checkout: Checkout) -> bool:
        """Whether the caller is in the part that was detached."""
        return self.detached is not None and (
            self.detached == checkout.worktree
            or PurePath(checkout.subfolder or _WHOLE).is_relative_to(self.detached)
        )


class Checkouts:
    """The `checkouts` table: which folders belong to which project. Use it inside a transaction."""

    def __init__(self, db: Database, graph: Graph) -> None:
        self._db = db
        self._graph = graph

    def sightings(self) -> list[Sighting]:
        rows = self._db.rows(f"SELECT {', '.join(Sighting._fields)} FROM checkouts ORDER BY project, path")
        return [Sighting(*row) for row in rows]

    def recognise(self, author: Author, checkout: Checkout) -> list[str]:
        """The ids of the checkout's projects; it writes to the first.

        There are two when a folder with memories of its own gains a remote that another clone has used.
        """
        if apart := self.detachment(checkout):
            self._note(apart, checkout)
            return [apart.project]
        if checkout.remote and not self.with_remote(checkout.remote):
            self._learn_ports(author, checkout)
        return self._recognise(author, checkout)

    def detachment(self, checkout: Checkout) -> Sighting | None:
        """Of the detached parts that the caller is in, the smallest."""
        found = [seen for seen in self.sightings() if seen.covers(checkout) and seen.is_of(checkout)]
        return max(found, key=_smallness, default=None)

    def detached_around(self, folder: str) -> Checkout | None:
        """The nearest detached plain folder, for a caller in no repository and under no marker."""
        plain = (seen.path for seen in self.sightings() if seen.detached and seen.mark is None)
        path = max(filter(PurePath(folder).is_relative_to, plain), key=len, default=None)
        return Checkout(path=path, name=PurePath(path).name[:200] or "root") if path else None

    def detach(self, author: Author, checkout: Checkout) -> str:
        """Returns the id of the folder's own project, which has no remote for other clones to find it by."""
        part, earlier = checkout.subfolder or checkout.worktree or _WHOLE, self.detachment(checkout)
        if earlier and earlier.detached == part:
            if len(self._graph.directory.members(earlier.project)) == 1:
                return earlier.project
            self._drop(earlier)
        if part == _WHOLE:
            self._leave(checkout, staying=[])
        seen = Sighting(random_id(), checkout.path, checkout.remote, checkout.mark, detached=part)
        name = checkout.name if part == _WHOLE else PurePath(part).name
        self._graph.projects.add(
            author, seen.project, Project(id=seen.project, name=name, parent=_parent(seen.folder))
        )
        self._save(seen)
        return seen.project

    def with_remote(self, remote: str | None) -> list[str]:
        return [project.id for project in self._graph.projects if remote in project.remotes]

    def _recognise(self, author: Author, checkout: Checkout) -> list[str]:
        by_remote = self.with_remote(checkout.remote)
        own = [seen for seen in self.sightings() if not seen.detached and seen.is_of(checkout)]
        stays = {seen.project: seen for seen in own if self._stays(seen, checkout)}
        found = list(dict.fromkeys([*by_remote, *stays])) or [self._create(author, checkout)]
        if stays and checkout.remote and not by_remote:
            gained = self._graph.projects[found[0]].model_copy(update={"remotes": [checkout.remote]})
            self._graph.projects.add(author, gained.id, gained)
        self._leave(checkout, staying=found)
        for seen in own:
            if seen.project in found and seen.path != checkout.path:
                self._drop(seen)
        for project in found:
            fresh = Sighting(project, checkout.path, checkout.remote, checkout.mark)
            self._note(stays.get(project, fresh), checkout, is_known=project in stays)
        return found

    def _stays(self, seen: Sighting, checkout: Checkout) -> bool:
        """A clone whose remote changes may be a renamed repository, or a new one begun from a starter."""
        if seen.remote == checkout.remote or seen.lacks_port(checkout):
            return True
        is_its_own = seen.remote not in self._graph.directory.remotes(seen.project)
        return is_its_own or (seen.is_founder and checkout.remote is None)

    def _learn_ports(self, author: Author, checkout: Checkout) -> None:
        """Only the folders that format 1 saw can tell which port their remote has."""
        for seen in self.sightings():
            if seen.lacks_port(checkout) and seen.remote != checkout.remote:
                there = find_checkout(Path(seen.path))
                if there and there.remote == checkout.remote and not self.detachment(there):
                    self._recognise(author, there)

    def _create(self, author: Author, checkout: Checkout) -> str:
        """Replicas agree on the id. Without a remote it comes from the path, unless that id is taken."""
        ids, projects = self._graph.ids, self._graph.projects
        taken = {seen.project for seen in self.sightings()} | {
            known.id for known in projects if known.remotes
        }
        by_path = (ids.id_for("project", checkout.path, number) for number in count())
        project = Project(
            id=ids.id_for("project", checkout.remote)
            if checkout.remote
            else next(new for new in by_path if new not in taken),
            name=checkout.name,
            parent=_parent(checkout.path),
            remotes=[checkout.remote] if checkout.remote else [],
        )
        return (projects.get(project.id) or projects.add(author, project.id, project)).id

    def _leave(self, checkout: Checkout, staying: list[str]) -> None:
        for seen in self.sightings():
            is_own = seen.is_of(checkout)
            is_replaced = seen.path == checkout.path and not is_own
            has_gone = is_own and not seen.detached and seen.project not in staying
            if (is_replaced or has_gone) and not seen.has_left:
                self._save(seen._replace(has_left=True))

    def _note(self, seen: Sighting, checkout: Checkout, *, is_known: bool = True) -> None:
        now = seen._replace(
            path=checkout.path,
            remote=checkout.remote,
            mark=checkout.mark,
            format=2,
            is_founder=seen.is_founder or seen.remote is None,
            has_left=False,
        )
        if now != seen or not is_known:
            self._drop(seen)
            self._save(now)

    def _save(self, seen: Sighting) -> None:
        columns, marks = ", ".join(seen._fields), ", ".join("?" * len(seen))
        self._db.execute(f"INSERT OR REPLACE INTO checkouts ({columns}) VALUES ({marks})", tuple(seen))

    def _drop(self, seen: Sighting) -> None:
        self._db.execute("DELETE FROM checkouts WHERE project = ? AND path = ?", (seen.project, seen.path))


def _smallness(seen: Sighting) -> tuple[bool, int]:
    part = PurePath(seen.detached or _WHOLE)
    return bool(part.parts) and not part.is_absolute(), len(part.parts)


def _parent(folder: str) -> str | None:
    return PurePath(folder).parent.name or None
