"""Which file of which project a stored path means."""

from collections.abc import Iterator
from typing import NamedTuple

from vault.access.call import Call
from vault.features.runs.findings.fields import normal_path
from vault.graph.paths import LAST, Role
from vault.operations.files import FileRef


class File(NamedTuple):
    path: str
    project: str | None


class Use(NamedTuple):
    """Some nodes concern a file, in this role, space and spelling."""

    spelling: str
    role: Role
    space: str


class Places:
    """Use it inside a transaction."""

    def __init__(self, call: Call) -> None:
        self._call, self._directory = call, call.graph.directory
        sightings = [seen for seen in call.services.checkouts.sightings() if not seen.has_left]
        self.roots = {
            f"{normal_path(seen.folder)}/": self._directory.head(seen.project)
            for seen in sorted(sightings, key=lambda seen: -len(seen.folder))
        }
        """Each project folder on this machine, ending in a slash, and its project; innermost first."""

    def project_of(self, space_id: str) -> str | None:
        project = self._call.graph.spaces[space_id].project
        return project and self._directory.head(project)

    def root_of(self, path: str) -> str:
        """Empty for a path that is relative, or outside every project."""
        return next((root for root in self.roots if path.startswith(root)), "") if path[0] == "/" else ""

    def file(self, path: str, project: str | None) -> File:
        """The file that a path means when it is written in this project."""
        root = self.root_of(path)
        return File(path.removeprefix(root), self.roots[root] if root else project)

    def folders(self, project: str | None) -> list[str]:
        """The one that the caller is in comes first."""
        here = f"{self._call.caller.folder}/"
        roots = (root for root, owner in self.roots.items() if owner == project)
        return [root[:-1] for root in sorted(roots, key=lambda root: not here.startswith(root))]

    def stores(self, project: str | None) -> list[str]:
        spaces = self._call.gate.spaces()
        return [each.id for each in spaces if each.kind == "store" and self.project_of(each.id) == project]

    def uses(self, file: File) -> Iterator[Use]:
        for spelling in dict.fromkeys(
            [file.path, *(f"{top}/{file.path}" for top in self.folders(file.project))]
        ):
            for role, space in self._call.graph.paths.uses(spelling):
                is_open = self._call.graph.spaces[space].closed_at is None
                if is_open and self.file(spelling, self.project_of(space)) == file:
                    yield Use(spelling, role, space)

    def files_at(self, spelling: str) -> set[File]:
        return {
            self.file(spelling, self.project_of(space)) for _, space in self._call.graph.paths.uses(spelling)
        }

    def called(self, file_name: str, project: str | None) -> list[File]:
        """The project's known files that have this name. One at its root stands for them all."""
        if any(self.uses(at_root := File(file_name, project))):
            return [at_root]
        spellings = self._call.graph.paths.between("", LAST, [f"/{file_name}"])
        files = {file for each in spellings if each.endswith(f"/{file_name}") for file in self.files_at(each)}
        return sorted(file for file in files if file.project == project)

    def ref(self, file: File) -> FileRef:
        place = self._directory.name(file.project) if file.project else "global"
        return FileRef(path=file.path, project=file.project, place=place)
