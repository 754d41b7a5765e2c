"""Reads a small text file that the user named."""

import codecs
import sys
from pathlib import Path

from vault.errors import Invalid, Limit

_LARGEST_BYTES = 1024 * 1024


def read_text(path: Path) -> str:
    """A file's text, or stdin's for `-`. UTF-16 is read too, since that is what PowerShell's `>` writes."""
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(_LARGEST_BYTES + 1)
        if len(data) > _LARGEST_BYTES:
            raise Limit(f"{path} is over the limit of 1 MiB; check that it is the right file")
        return data.decode("utf-16" if data.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8-sig")
    except OSError as error:
        raise Invalid(f"cannot read {path} ({error.strerror}); check its name") from None
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8 text; save it as UTF-8") from None
