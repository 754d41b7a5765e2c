"""One spelling for each file of a project."""

import re

from vault.access.call import Call
from vault.features.runs.findings.fields import normal_path

_PATH = re.compile(r"\.{1,2}[/\\].*|[^\s()]*[/\\][^\s()]*|.*[/\\].*\.\w{1,10}")


class PathNormaliser:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._roots: list[str] | None = None

    def file(self, path: str) -> str:
        """The normalised path, relative to the project if it lies in one of its checkouts."""
        path = normal_path(path)
        roots = self.roots if path.startswith("/") else []
        return next((path.removeprefix(root) for root in roots if path.startswith(root)), path)

    def label(self, label: str) -> str:
        """The label, normalised if it looks like a path."""
        label = label.strip()
        is_path = len(label) < 1024 and "://" not in label and _PATH.fullmatch(label)
        return self.file(label) if is_path else label

    @property
    def roots(self) -> list[str]:
        # Not a cached_property: in Python 3.11 its lock is shared, and would be held while this waits.
        if self._roots is None:
            with self._call.db.reading():
                known = self._call.services.checkouts.sightings()
            folders = [seen.path for seen in known if seen.project in self._call.caller.project_ids]
            self._roots = sorted((f"{normal_path(folder)}/" for folder in folders), key=len, reverse=True)
        return self._roots
