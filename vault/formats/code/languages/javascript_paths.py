"""Which file an import names: by a relative path, or by `baseUrl` and `paths` in tsconfig.json."""

import json
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from vault.formats.code.scopes import Scope

_TYPED = (".ts", ".tsx", ".d.ts")
_PLAIN = (".js", ".jsx", ".mjs", ".cjs")
_COMPILED_FROM = {".js": _TYPED, ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[}\]])')


@dataclass(frozen=True)
class _Config:
    base: Path | None = None
    paths: dict[str, list[str]] = field(default_factory=dict)
    paths_folder: Path = Path()


class JavaScriptPaths:
    def __init__(self, root: Path, modules: dict[Path, Scope]) -> None:
        self._root = root
        self._modules = modules
        self._configs: dict[Path, _Config] = {}
        self._found: dict[tuple[Path, str], Scope | None] = {}

    def find(self, importer: Path, module: str) -> Scope | None:
        if (importer, module) not in self._found:
            is_typed = "ts" in importer.suffix
            files = (file for place in self._places(importer, module) for file in _files(place, is_typed))
            self._found[importer, module] = next(filter(None, map(self._modules.get, files)), None)
        return self._found[importer, module]

    def _places(self, importer: Path, module: str) -> list[str]:
        if module.partition("/")[0] in (".", ".."):
            return [f"{importer.parent}/{module}"]
        config = self._config(importer.parent)
        # An exact pattern wins, and then the one with the longest start.
        for pattern in sorted(config.paths, key=lambda each: ("*" in each, -each.find("*"))):
            if match := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)"), module):
                folder, rest = config.base or config.paths_folder, "".join(match.groups())
                return [f"{folder}/{target.replace('*', rest)}" for target in config.paths[pattern]]
        return [f"{config.base}/{module}"] if config.base else []

    def _config(self, folder: Path) -> _Config:
        if folder not in self._configs:
            files = [file for name in ("tsconfig.json", "jsconfig.json") if (file := folder / name).is_file()]
            above = _Config() if folder in (self._root, folder.parent) else self._config(folder.parent)
            self._configs[folder] = _read(files[0]) if files else above
        return self._configs[folder]


def _files(place: str, is_typed: bool) -> list[Path]:
    path = os.path.normpath(place)
    suffixes = _TYPED + _PLAIN if is_typed else _PLAIN + _TYPED
    names = [f"{path}/index{suffix}" for suffix in suffixes]
    if place.rpartition("/")[2] not in ("", ".", ".."):
        written = Path(path).suffix
        sources = [path.removesuffix(written) + suffix for suffix in _COMPILED_FROM.get(written, ())]
        exact = [*sources, path] if is_typed else [path, *sources]
        names = [*exact, *(path + suffix for suffix in suffixes), *names]
    return list(map(Path, names))


def _read(file: Path, extensions_left: int = 5) -> _Config:
    """A configuration that can't be read gives no aliases, and so no edges through them."""
    try:
        content = file.read_text(encoding="utf-8-sig")
        settings = json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", content)))
        config, parent, options = _Config(), settings.get("extends"), settings.get("compilerOptions", {})
        if isinstance(parent, str) and parent.startswith(".") and extensions_left:
            config = _read(file.parent / f"{parent.removesuffix('.json')}.json", extensions_left - 1)
        if "baseUrl" in options:
            config = replace(config, base=file.parent / options["baseUrl"])
        if "paths" in options:
            paths = {pattern: list(map(str, targets)) for pattern, targets in options["paths"].items()}
            config = replace(config, paths=paths, paths_folder=file.parent)
    except (OSError, ValueError, AttributeError, TypeError):
        return _Config()
    return config
