"""Which file an import names: by a relative path, or by `baseUrl` and `paths` in tsconfig.json."""

import os
import re
from pathlib import Path

from vault.formats.code.languages.tsconfig import Configs
from vault.formats.code.scopes import Scope

_TYPED = (".ts", ".tsx", ".d.ts")
_PLAIN = (".js", ".jsx", ".mjs", ".cjs")
_COMPILED_FROM = {".js": _TYPED, ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}


class JavaScriptPaths:
    def __init__(self, root: Path, modules: dict[Path, Scope]) -> None:
        self._modules = modules
        self._configs = Configs(root)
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
        config = self._configs.of(importer)
        # An exact pattern wins, and then the one with the longest start.
        for pattern in sorted(config.paths, key=lambda each: ("*" in each, -each.find("*"))):
            if match := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)"), module):
                folder, rest = config.base or config.paths_folder, "".join(match.groups())
                return [str(folder / target.replace("*", rest)) for target in config.paths[pattern]]
        return [f"{config.base}/{module}"] if config.base else []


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
