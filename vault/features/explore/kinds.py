"""What kind of thing a node is. The code graph stores none, so it is read from the name and the edges."""

import posixpath
import re

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.model.vocabulary import NodeType
from vault.operations.ingest import PREFIX
from vault.text.file_names import as_file

_PACKAGES = ("__init__.py", "mod.rs")
_HAVE_NO_CLASSES = (".go", ".rs")
_CAPITALISE_ONLY_TYPES = (".py", ".pyi", ".rs")


def kind_of(call: Call, node: Admitted) -> str | None:
    if node.kind or node.type is not NodeType.ENTITY:
        return node.kind
    if (path := as_file(node.text)) is None:
        return None
    if symbol := node.text.partition("::")[2]:
        return _of_symbol(call, node, posixpath.splitext(path)[1], symbol)
    return "package" if node.text.startswith(PREFIX) and posixpath.basename(path) in _PACKAGES else "file"


def _of_symbol(call: Call, node: Admitted, suffix: str, symbol: str) -> str:
    *outer, name = (part.lstrip("_#")[:1].isupper() for part in re.split(r"\.|::", symbol))
    a_class = "type" if suffix in _HAVE_NO_CLASSES else "class"
    if outer and (suffix == ".go" or (outer[-1] and not name)):
        return "method"
    if suffix != ".go" and (suffix in _CAPITALISE_ONLY_TYPES or not name):
        return a_class if name else "function"
    # In Go and JavaScript, a function's name may begin as a type's does.
    windows = call.graph.windows
    leaving, arriving = (windows.edge_types(node.key, outgoing) for outgoing in (True, False))
    if "inherits" in (*leaving, *arriving) or windows.names_starting(f"{node.text.casefold()}.", node.space):
        return a_class
    return "function" if "calls" in leaving or (suffix == ".go" and "calls" in arriving) else "symbol"
