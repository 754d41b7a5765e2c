"""What the reviewer lets capture read. It names this machine's folders, so it is never synced."""

import os
from datetime import datetime
from pathlib import Path

from vault.formats.checkout import find_checkout
from vault.model.base import Model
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


class Stop(Model):
    at: datetime
    cause: str


class CaptureSettings(Model):
    folders: dict[str, str] = {}
    """Each client's own folder. Empty while capture is off."""
    excluded: list[Exclusion] = []
    stop: Stop | None = None
    """Why it is off, until the reviewer has seen to it."""

    @classmethod
    def load(cls, db: Database) -> "CaptureSettings":
        return cls.model_validate_json(db.local(_KEY) or "{}")

    def save(self, db: Database) -> None:
        db.set_local(_KEY, self.model_dump_json())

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


def is_excluded(db: Database, folder: str | None) -> bool:
    """It only reads, and holds while capture is off too."""
    return CaptureSettings.load(db).excludes(folder)
