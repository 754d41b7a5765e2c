"""Which file a Python import names, judged from the layout alone: nothing is imported or run."""

import sys
from pathlib import Path

from vault.formats.code.scopes import Scope


class PythonModules:
    def __init__(self, root: Path, files: dict[Path, Scope]) -> None:
        self._root = root
        self._packages = {file.parent for file in files if file.stem == "__init__"}
        self._places = {file.with_suffix(""): scope for file, scope in files.items()}
        self._places |= {file.parent: scope for file, scope in files.items() if file.stem == "__init__"}
        for file in files:
            for folder in file.parents:
                if folder.is_relative_to(root):
                    self._places.setdefault(folder, Scope(folder, "module"))
        for place, scope in self._places.items():
            if place.parent in self._places:
                self._places[place.parent].submodules[place.name] = scope
        self._source_folders = {each.parent for each in self._packages} - self._packages
        self._found: dict[tuple[Path, str], Scope | None] = {}

    def find(self, importer: Path, module: str) -> Scope | None:
        key = (importer.parent, module)
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def _find(self, folder: Path, module: str) -> Scope | None:
        name = module.lstrip(".")
        steps = name.split(".") if name else []
        if dots := len(module) - len(name):
            above = [folder, *folder.parents][dots - 1 : dots]
            return self._places.get(above[0].joinpath(*steps)) if above else None
        inside = [each for each in (folder, *folder.parents) if each in self._packages]
        # Beside a script, a file hides even the standard library; a mere folder does not.
        beside = None if inside else self._places.get(folder / steps[0])
        if beside and beside.file.suffix == ".py":
            return self._places.get(folder.joinpath(*steps))
        if steps[0] in sys.stdlib_module_names:
            return None
        own = {each.parent for each in inside} - self._packages or {folder}
        usual = {self._root, self._root / "src"} - self._packages
        others = {each for each in self._source_folders if each / steps[0] in self._packages}
        for sources in (own, usual, others):
            if found := {self._places.get(source.joinpath(*steps)) for source in sources} - {None}:
                return found.pop() if len(found) == 1 else None
        return None
