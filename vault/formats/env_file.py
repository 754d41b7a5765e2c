"""`.env` files. A value is taken as written: `${OTHER}` is not expanded."""

import io
import re
from collections.abc import Iterator
from datetime import datetime

from dotenv.parser import parse_stream

from vault.formats.entries import checked
from vault.operations.importing import Entry, Problem, VariableEntry

_FILE_NAME = re.compile(r"\.env(?:[._-].*)?|.*\.env", re.IGNORECASE)
_OPENING = re.compile(r"(?:export +)?[A-Z_][A-Z0-9_]*=")
_VARIABLE = re.compile(r"[^\W\d][\w.-]{0,199}")
# The parser takes quadratic time over a run of blanks.
_MANY_BLANKS = re.compile(r"(?<![^\S\n])[^\S\n]{200}")
_NOT_A_VARIABLE = "is not NAME=value; check its quotes, and put a value of several lines in quotes"


def is_named_so(file_name: str) -> bool:
    return bool(_FILE_NAME.fullmatch(file_name))


def recognises(head: str) -> bool:
    lines = (line.strip() for line in head.splitlines())
    return bool(_OPENING.match(next((line for line in lines if line and line[0] != "#"), "")))


def read(text: str, file_name: str, modified_at: datetime) -> Iterator[Entry | Problem]:
    """The last of a name's values counts, as it does for the programs that load the file."""
    if blanks := _MANY_BLANKS.search(text):
        line = text.count("\n", 0, blanks.start()) + 1
        yield Problem(line=line, message="has 200 blanks in a row, so the file was not read; take them out")
        return
    values: dict[str, tuple[int, str]] = {}
    for name, value, (written, first_line), is_damaged in parse_stream(io.StringIO(text)):
        line = first_line + written.count("\n", 0, len(written) - len(written.lstrip()))
        # The last line of an unquoted key ends in `==`, and must not become a visible name.
        if name and value is not None and value != "=" and _VARIABLE.fullmatch(name):
            values[name] = line, value
        elif name or is_damaged:
            yield Problem(line=line, message=_NOT_A_VARIABLE)
    for name, (line, value) in values.items():
        if value.strip():
            fields = {"variable": name, "value": value, "file_name": file_name, "modified_at": modified_at}
            yield checked(VariableEntry, line, fields)
