"""What the reviewer lets capture read. It names this machine's folders, so it is never synced."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from vault.formats.checkout import find_checkout
from vault.model.base import Model
from vault.operations.capture import CapturedClient
from vault.storage.database import Database

_KEY = "capture:settings"


class Exclusion(Model):
    """A project, or a folder of projects, that gets neither capture nor injection."""

    path: str
    remote: str | None = None

    @classmethod
    def of(cls, folder: str) -> "Exclusion":
        """The whole project around the folder, unless that is a repository of dotfiles."""
        path = Path(os.path.realpath(folder))
        checkout = find_checkout(path) if path.is_dir() else None
        if checkout is None or Path.home().resolve().is_relative_to(checkout.path):
            return cls(path=str(path))
        return cls(path=checkout.path, remote=checkout.remote)

    def is_same(self, other: "Exclusion") -> bool:
        return self.path == other.path or bool(self.remote and self.remote == other.remote)


class Stop(Model):
    at: datetime
    cause: str


class CaptureSettings(Model):
    folders: dict[str, list[str]] = {}
    """Where each client keeps its transcripts. Empty while capture is off."""
    excluded: list[Exclusion] = []
    stop: Stop | None = None
    """Why it is off, until the reviewer has seen to it."""
    unseen_leaks: int = 0
    """Credentials that capture has met since the reviewer last listed them."""

    @classmethod
    def load(cls, db: Database) -> "CaptureSettings":
        return cls.model_validate_json(db.local(_KEY) or "{}")

    def save(self, db: Database) -> None:
        db.set_local(_KEY, self.model_dump_json())

    def paths(self) -> dict[str, list[Path]]:
        return {client: list(map(Path, folders)) for client, folders in self.folders.items()}

    def excludes(self, folder: str | None) -> bool:
        """Whether the folder is in an excluded project, or in a worktree or clone of one."""
        if not (self.excluded and folder):
            return False
        path = Path(os.path.realpath(folder))
        places, remotes = [path], set()
        # From each repository around it, since a submodule of a worktree names neither's project.
        while checkout := find_checkout(path):
            places.append(Path(checkout.path))
            remotes.add(checkout.remote)
            top = Path(checkout.worktree or checkout.path)
            if top.parent not in path.parents:
                break
            path = top.parent
        return any(
            (each.remote and each.remote in remotes) or any(p.is_relative_to(each.path) for p in places)
            for each in self.excluded
        )


def resolved(folders: Mapping[CapturedClient, list[str]]) -> dict[str, list[str]]:
    """A link counts as the folder that it led to when the reviewer named it."""
    return {client: list(map(os.path.realpath, some)) for client, some in folders.items()}
