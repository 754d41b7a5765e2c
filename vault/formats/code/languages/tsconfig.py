"""The tsconfig.json that governs a file, through `extends` and `references`."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from vault.formats.code.sources import manifest_text

_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[}\]])')
_OWN_FOLDER = "${configDir}"


@dataclass(frozen=True)
class Config:
    base: Path | None = None
    paths: dict[str, list[str]] = field(default_factory=dict)
    paths_folder: Path = Path()
    lists: dict[str, list[str]] = field(default_factory=dict)
    """Those of `files`, `include` and `exclude` that are set, as absolute patterns."""
    references: tuple[Path, ...] = ()

    def covers(self, file: Path, folder: Path) -> bool:
        included = self.lists.get("include", [] if "files" in self.lists else [str(folder)])
        if str(file) in self.lists.get("files", ()):
            return True
        return _matches(file, included) and not _matches(file, self.lists.get("exclude", []))


class Configs:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._read: dict[tuple[Path, Path], Config] = {}
        self._governing: dict[Path, Config] = {}

    def of(self, file: Path) -> Config:
        """The nearest configuration, or the one that it references and that covers the file."""
        if file not in self._governing:
            folders = (folder for folder in file.parents if folder.is_relative_to(self._root))
            names = (folder / name for folder in folders for name in ("tsconfig.json", "jsconfig.json"))
            nearest = next(filter(Path.is_file, names), None)
            family = list(self._family(nearest)) if nearest else []
            covering = [config for path, config in family if config.covers(file, path.parent)]
            fallback = family[0][1] if family else Config()
            self._governing[file] = next((each for each in covering if each.paths or each.base), fallback)
        return self._governing[file]

    def _family(self, file: Path) -> Iterator[tuple[Path, Config]]:
        files = [file]
        for each in files:
            config = self._config(each, each.parent)
            yield each, config
            files += [referenced for referenced in config.references if referenced not in files]

    def _config(self, file: Path, home: Path) -> Config:
        """A configuration that can't be read gives no aliases, and so no edges through them."""
        if (file, home) not in self._read:
            self._read[file, home] = Config()  # Ends a circle of `extends`.
            with suppress(OSError, ValueError, AttributeError, TypeError, KeyError, RecursionError):
                self._read[file, home] = self._parse(file, home)
        return self._read[file, home]

    def _parse(self, file: Path, home: Path) -> Config:
        content = manifest_text(file).replace(_OWN_FOLDER, json.dumps(str(home))[1:-1])
        settings = json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", content)))
        folder, config = file.parent, Config()
        extended, options = settings.get("extends", []), settings.get("compilerOptions", {})
        for name in [extended] if isinstance(extended, str) else extended:
            if found := _extended(folder, name):
                parent = self._config(found, home)
                config = replace(config, base=parent.base or config.base, lists=config.lists | parent.lists)
                if parent.paths:
                    config = replace(config, paths=parent.paths, paths_folder=parent.paths_folder)
        if "baseUrl" in options:
            config = replace(config, base=folder / options["baseUrl"])
        if "paths" in options:
            paths = {pattern: list(map(str, targets)) for pattern, targets in options["paths"].items()}
            config = replace(config, paths=paths, paths_folder=folder)
        lists = {
            key: [os.path.normpath(folder / each) for each in settings[key]]
            for key in ("files", "include", "exclude")
            if key in settings
        }
        places = (Path(os.path.normpath(folder / each["path"])) for each in settings.get("references", ()))
        references = tuple(each if each.suffix == ".json" else each / "tsconfig.json" for each in places)
        return replace(config, lists=config.lists | lists, references=references)


def _extended(folder: Path, name: str) -> Path | None:
    is_path = name.startswith((".", "/"))
    places = [folder / name] if is_path else [up / "node_modules" / name for up in (folder, *folder.parents)]
    files = (file for place in places for file in (place, Path(f"{place}.json"), place / "tsconfig.json"))
    # A workspace's package is a link, and its paths start where it really is.
    return next((file.resolve() for file in files if file.is_file()), None)


def _matches(file: Path, patterns: list[str]) -> bool:
    """A pattern names files, or a folder that holds them. Brackets are plain characters."""
    globs = (pattern.replace("[", "[[]").replace("**/", "*") for pattern in patterns)
    return any(fnmatchcase(str(file), glob) or fnmatchcase(str(file), f"{glob}/*") for glob in globs)
