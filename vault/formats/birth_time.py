"""When a file was made. Python's `stat` tells that on macOS, but not on Linux."""

import os
import struct
import sys
from pathlib import Path

# From statx(2).
_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_BYTES = 256
_BTIME_OFFSET = 80


def birth_time_ns(path: Path) -> int | None:
    """The file's creation time; None where the file system or the C library doesn't say."""
    if sys.platform == "darwin":
        return round(path.stat().st_birthtime * 1e6) * 1000
    import ctypes

    statx, found = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_BYTES)
    if statx is None or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, found) != 0:
        return None
    (told,) = struct.unpack_from("I", found)
    seconds, nanoseconds = struct.unpack_from("qI", found, _BTIME_OFFSET)
    return seconds * 10**9 + nanoseconds if told & _STATX_BTIME else None
