"""What a client says of itself, as plain JSON. The hook uses this, so it needs the standard library alone."""

import os
import time
from pathlib import Path
from typing import Any

LONGEST_ZONE_NAME = 100
LONGEST_REF = 255
MOST_REFS = 2000


def folder_claim(folder: Path | None) -> str | None:
    """A folder's path as a client sends it; None if JSON can't carry it."""
    name = str(folder.absolute()) if folder else None
    return name if name and name.encode(errors="replace").decode() == name else None


def zone_claim() -> dict[str, Any]:
    """The fields of this process's `Zone`."""
    source = os.environ.get("TZ", str(Path("/etc/localtime").resolve()))
    name = source.removeprefix(":").rpartition("zoneinfo/")[2]
    is_name = name.isascii() and len(name) <= LONGEST_ZONE_NAME
    return {"name": name if is_name else "", "offset_seconds": time.localtime().tm_gmtoff}
