"""Which files an agent's export may take the place of. The keeper writes with the user's permissions."""

import json
import re
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

from vault.access.call import Call
from vault.errors import Denied, Unavailable
from vault.features.export.formats import json_text
from vault.formats.notebook import OPENING
from vault.model.backup import BACKUP_SUFFIX
from vault.model.display import printable_json

_LARGEST_BYTES = 512 * 2**20
_STUB_LENGTH = 256
_JSON_KEYS = ({"graph_id", "nodes", "edges"}, {"graph_id", "nodes", "links"}, {"graph_id", "elements"})
_GRAPHML_OPENING = "<?xml version='1.0' encoding='utf-8'?>\n<graphml "
_DOT_LINE = re.compile(
    r'digraph ".*" \{| *\}| +(?:graph \[layout=.*|subgraph cluster_\d+ \{|label=".*";|".*\[label=".*;)'
)


def check_replaceable(call: Call, path: Path, suffix: str) -> None:
    if call.caller.is_reviewer:
        return
    if path.name.startswith("."):
        raise Denied("Access denied: output_path: only a person may export to a dotfile; name another")
    if path.exists() and not (_looks_like_an_export(call, path, suffix) or _is_as_exported(call, path)):
        raise Denied(
            "Access denied: overwrite: that file is not an earlier export, so only a person with the "
            "passphrase may replace it; name another"
        )


def note_export(call: Call, path: Path, text: str) -> None:
    """Notes the file's hash, if the disk has room: without the note, it is judged by its shape."""
    with suppress(Unavailable), call.db.transaction(durable=False):
        call.db.set_local(_note_name(path), sha256(text.encode()).hexdigest())


def _is_as_exported(call: Call, path: Path) -> bool:
    with call.db.transaction(durable=False):
        digest = call.db.local(_note_name(path))
    with path.open("rb") as file:
        return digest is not None and digest == file_digest(file, "sha256").hexdigest()


def _looks_like_an_export(call: Call, path: Path, suffix: str) -> bool:
    """Judges by content: settings, notes and other servers' stores have these suffixes too."""
    if suffix == BACKUP_SUFFIX:
        return call.services.is_own_backup(path)
    if path.suffix.lower() != suffix:
        return False
    if path.is_relative_to(call.services.home.exports):
        return True
    if path.stat().st_size > _LARGEST_BYTES:
        return False
    # git may have changed its line endings.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if suffix in (".md", ".jsonl"):
        return text.startswith(OPENING)
    if len(text) < _STUB_LENGTH and not set(text) & set("{[<"):
        return True
    if suffix == ".dot":
        return all(map(_DOT_LINE.fullmatch, text.removesuffix("\n").split("\n"))) and (
            ', classification="' in text or text.count("\n") == 2
        )
    if suffix == ".graphml":
        return text.startswith(_GRAPHML_OPENING) and ('attr.name="classification"' in text or _is_bare(text))
    return _is_json_export(text)


def _is_bare(graphml: str) -> bool:
    return "<node" not in graphml and 'attr.name="name"' in graphml


def _is_json_export(text: str) -> bool:
    """An export's keys and no others, laid out as an export is."""
    try:
        document = json.loads(text)
        if set(document) - {"layout"} not in _JSON_KEYS or json_text(document) != printable_json(text):
            return False
        if "elements" in document:
            return all({"id", "type", "label"} <= set(node["data"]) for node in document["elements"]["nodes"])
        return all({"id", "type", "label"} <= set(node) for node in document["nodes"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return False


def _note_name(path: Path) -> str:
    return f"exported.{sha256(bytes(path)).hexdigest()}"
