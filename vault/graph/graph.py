"""The tables of the data model, side by side."""

from typing import Protocol

from vault.crypto.keys import IdKey
from vault.graph.edges import Edges
from vault.graph.nodes import Nodes
from vault.graph.records import Records
from vault.model.graph import Node, Project, Space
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
        self.projects = Records(db, self.log, "project", Project)
        self.spaces = Records(db, self.log, "space", Space)
        self.watchers: list[Watcher] = []

    def announce(self, old: Node | None, new: Node | None) -> None:
        for watcher in self.watchers:
            watcher(old, new)

    def project_name(self, space: Space) -> str | None:
        return self.projects[space.project].name if space.project else None

    def label(self, space: Space) -> str:
        """A space as a person knows it."""
        return f"{self.project_name(space) or 'global'}/{space.name}"
