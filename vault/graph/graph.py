"""The tables of the data model, side by side."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Protocol

from vault.crypto.keys import IdKey
from vault.graph.contents import SpaceContents
from vault.graph.edges import Edges
from vault.graph.identity import Identity
from vault.graph.index_rows import Paths
from vault.graph.nodes import Nodes
from vault.graph.observations import Observations
from vault.graph.paths import PATHS_VERSION
from vault.graph.projects import ProjectDirectory
from vault.graph.records import Records
from vault.graph.relations import Relations
from vault.graph.retention import Retention
from vault.graph.stores import Stores
from vault.graph.windows import Windows
from vault.model.graph import Node, Project, ProjectDecision, Space
from vault.storage.changes import ChangeLog
from vault.storage.database import Database


class Watcher(Protocol):
    def __call__(self, old: Node | None, new: Node | None) -> None:
        """Called inside the transaction in which a node is added, changed or purged."""


class Graph:
    def __init__(self, db: Database) -> None:
        self.ids = IdKey(db.local("id_key"))
        self.log = ChangeLog(db)
        self.nodes = Nodes(db)
        self.edges = Edges(db)
        self.contents = SpaceContents(db, self.edges)
        self.windows = Windows(db)
        self.paths = Paths(db)
        self.stores = Stores(db, self.nodes, self.log)
        self.observations = Observations(db, self.nodes, self.edges)
        self.relations = Relations(db, self.edges, self.log)
        self.retention = Retention(db)
        self.projects = Records(db, self.log, "project", Project)
        self.decisions = Records(db, self.log, "decision", ProjectDecision)
        self.spaces = Records(db, self.log, "space", Space)
        self.watchers: list[Watcher] = []
        self._directory: tuple[object, ProjectDirectory] = (None, ProjectDirectory([], []))
        if db.local("paths_version") != PATHS_VERSION:
            self.nodes.rebuild_path_facets()
            db.set_local("paths_version", PATHS_VERSION)

    @property
    def directory(self) -> ProjectDirectory:
        versions, (made_for, directory) = (self.projects.version, self.decisions.version), self._directory
        if made_for != versions:
            directory = ProjectDirectory(self.projects, self.decisions)
            self._directory = (versions, directory)
        return directory

    def announce(self, old: Node | None, new: Node | None) -> None:
        for watcher in self.watchers:
            watcher(old, new)

    def find_generation(
        self, space_id: str, identity: Identity, accept: Callable[[Node], bool], skip_id: str | None = None
    ) -> tuple[str, Node | None]:
        """The first accepted node with this identity, and its id; or else the id for a new generation.

        Replicas agree on ids only because every write searches in this one way.
        """
        for generation in count():
            node_id = self.ids.id_for("node", space_id, identity, generation)
            if node_id == skip_id:
                continue
            if self.nodes.is_vacant(node_id):
                return node_id, None
            if (node := self.nodes.get(node_id)) and accept(node):
                break
        return node_id, node

    def first_ids(self, space_ids: Sequence[str], identities: Sequence[Identity]) -> list[str | None]:
        """What `find_generation` would give in the first space, for each identity that is new to them all.

        None for one that needs that search: a node has had it, or it comes earlier in the list.
        """
        ids = [[self.ids.id_for("node", space, each, 0) for space in space_ids] for each in identities]
        taken, firsts = self.nodes.taken(node_id for each in ids for node_id in each), []
        for each in ids:
            firsts.append(each[0] if taken.isdisjoint(each) else None)
            taken.add(each[0])
        return firsts

    def project_name(self, space: Space) -> str | None:
        return self.directory.name(space.project) if space.project else None

    def one_store(self, space: Space) -> list[str]:
        """The ids of the spaces that count as this one: itself, then its context in merged projects."""
        if space.kind != "store" or space.project is None:
            return [space.id]
        others = [project for project in self.directory.members(space.project) if project != space.project]
        if not others:
            return [space.id]
        ids = (self.ids.id_for("store", project, space.name) for project in others)
        return [space.id, *filter(self.spaces.get, ids)]

    def label(self, space: Space) -> str:
        """A space as a person knows it."""
        return f"{self.project_name(space) or 'global'}/{space.name}"
