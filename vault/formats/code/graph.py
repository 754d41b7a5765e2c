"""Parses files, and works out each one's definitions and the edges that leave it."""

from collections.abc import Iterator
from pathlib import Path

from vault import limits
from vault.formats.code.languages.go import GoReader
from vault.formats.code.languages.javascript import JavaScriptReader
from vault.formats.code.languages.python import PythonReader
from vault.formats.code.languages.reader import Reader
from vault.formats.code.languages.rust import RustReader
from vault.formats.code.scopes import Reference
from vault.formats.code.sources import UnreadableSource
from vault.formats.code.syntax import first_error_line, parse
from vault.operations.ingest import LONGEST_SYMBOL, CodeEdge, CodeFile, Relation

_READERS = (PythonReader, JavaScriptReader, GoReader, RustReader)
SUFFIXES = {suffix for reader in _READERS for suffix in reader.grammars}

_Place = tuple[Path, str]
"""A file and a symbol in it, or none."""


class CodeGraph:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._readers: list[Reader] = [reader(root) for reader in _READERS]
        self.unreadable: dict[Path, UnreadableSource] = {}
        self.flawed: dict[Path, int] = {}
        """Files that were read around a syntax error, with its line."""

    def name(self, file: Path) -> str:
        path = file.relative_to(self._root).as_posix()
        return path.encode(errors="surrogateescape").decode(errors="backslashreplace")

    def read(self, file: Path) -> None:
        reader = next(reader for reader in self._readers if file.suffix.lower() in reader.grammars)
        try:
            tree = parse(file, reader.grammars[file.suffix.lower()])
        except UnreadableSource as problem:
            self.unreadable[file], tree = problem, None
        if tree and tree.has_error:
            self.flawed[file] = first_error_line(tree)
        reader.read(file, tree)

    def files(self) -> Iterator[CodeFile]:
        """Call it once, after the last `read`."""
        for reader in self._readers:
            reader.connect()
            symbols: dict[Path, set[str]] = {file: set() for file in reader.modules}
            edges: dict[Path, set[tuple[str, Relation, _Place]]] = {file: set() for file in reader.modules}
            for symbol in reader.symbols:
                if 0 < len(symbol.symbol) <= LONGEST_SYMBOL:
                    symbols[symbol.file].add(symbol.symbol)
            for source, relation, target in _edges(reader):
                ends = (source, target)
                if source != target and all(not name or name in symbols[file] for file, name in ends):
                    edges[source[0]].add((source[1], relation, target))
            for file in reader.modules:
                if max(len(symbols[file]), len(edges[file])) > limits.REQUEST_ITEMS:
                    reason = f"has over {limits.REQUEST_ITEMS} definitions or edges; add it to .gitignore"
                    self.unreadable[file] = UnreadableSource(reason)
                if file not in self.unreadable:
                    leaving = [
                        CodeEdge(source=source, relation=relation, path=self.name(to), symbol=name)
                        for source, relation, (to, name) in sorted(edges[file])
                    ]
                    yield CodeFile(path=self.name(file), symbols=sorted(symbols[file]), edges=leaving)


def _edges(reader: Reader) -> Iterator[tuple[_Place, Relation, _Place]]:
    for imported in reader.imports:
        for file in reader.imported_files(imported):
            yield (imported.scope.file, ""), "imports", (file, "")
    for use in reader.uses:
        target = reader.resolver.definition(use.target)
        if not target or not target.symbol:
            continue
        fits = reader.is_callable(target) if use.relation == "calls" else target.kind != "module"
        source = reader.resolver.definition(use.source) if isinstance(use.source, Reference) else use.source
        if fits and source and source.file in reader.modules:
            yield (source.file, source.symbol), use.relation, (target.file, target.symbol)
