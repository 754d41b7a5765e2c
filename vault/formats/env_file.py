"""`.env` files. `${OTHER}` is not expanded.

The format has no standard, so a line that python-dotenv, Node's dotenv and the shell read differently is
named. A message names a variable, and never a value.
"""

import io
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from dotenv.parser import parse_stream

from vault.formats.entries import checked
from vault.operations.importing import Entry, Problem, VariableEntry

_FILE_NAME = re.compile(r"\.env(?:[._-].*)?|.*\.env", re.IGNORECASE)
_OPENING = re.compile(r"(?:export +)?[A-Z_][A-Z0-9_]*=")
_VARIABLE = re.compile(r"[^\W\d][\w.-]{0,199}")
# The parser takes quadratic time over a run of blanks.
_MANY_BLANKS = re.compile(r"(?<![^\S\n])[^\S\n]{200}")
# A line that is no assignment may be a piece of a key, so only what is surely a name is repeated.
_SURE_NAME = re.compile(
    r"""(?:(?:export|set)\ +)?(
        [^\W\d][\w.-]{0,199}(?=\ *=\ *['"])
        | [A-Z0-9]{1,40}(?:_[A-Z0-9]{1,40}){1,9}(?![^\s:=+?])
        | [A-Z][A-Z0-9]{0,39}(?=:\ |\ *[+?:]?=[^=])
    )""",
    re.VERBOSE,
)
_PATH_IN_QUOTES = re.compile(r"""(['"]).*\\\1\s*(?:#.*)?""")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)

_NOT_A_VARIABLE = "is not NAME=value; check its quotes, and put a value of several lines in quotes"
_BACKSLASH = (
    "has a backslash that some readers of .env files keep and others take for an escape; write the value "
    "without quotes, or store it with `lockleaf remember`"
)


class Variables(NamedTuple):
    entries: list[Entry | Problem]
    warnings: list[str]


class _Assignment(NamedTuple):
    line: int
    name: str | None
    value: str = ""
    written: str = ""
    """What follows the `=`."""
    fault: str | None = None


def has_env_name(file_name: str) -> bool:
    return bool(_FILE_NAME.fullmatch(file_name))


def recognises(head: str) -> bool:
    lines = (line.strip() for line in head.splitlines())
    return bool(_OPENING.match(next((line for line in lines if line and line[0] != "#"), "")))


def read(text: str, file_name: str, modified_at: datetime) -> Variables:
    """The file's variables. A name's last value counts, as for the programs that load the file."""
    if blanks := _MANY_BLANKS.search(text):
        line = text.count("\n", 0, blanks.start()) + 1
        message = "has 200 blanks in a row, so the file was not read; take them out"
        return Variables([Problem(line=line, message=message)], [])
    found, assignments = Variables([], []), list(_assignments(text, 0))
    last = {each.name: each for each in assignments}
    for each in assignments:
        if each.fault:
            found.entries.append(_left_out(each, each.fault))
        elif last[each.name] is not each:
            again = last[each.name].line
            found.warnings.append(
                f"line {each.line}: {_called(each)} is left out: line {again} sets it again"
            )
        elif not each.value.strip():
            found.warnings.append(f"line {each.line}: {_called(each)} is left out: it is empty")
        else:
            fields = {"variable": each.name, "value": each.value, "file_name": file_name}
            entry = checked(VariableEntry, each.line, fields | {"modified_at": modified_at})
            found.entries.append(_left_out(each, entry.message) if isinstance(entry, Problem) else entry)
            if doubt := _doubt(each):
                found.warnings.append(f"line {each.line}: {each.name} {doubt}")
    return found


def _assignments(text: str, lines_before: int) -> Iterator[_Assignment]:
    for name, value, (original, first_line), is_damaged in parse_stream(io.StringIO(text)):
        statement = original.lstrip()
        line = lines_before + first_line + original.count("\n", 0, len(original) - len(statement))
        first, _, rest = statement.partition("\n")
        written = statement.partition("=")[2].strip()
        # In `A='C:\out\'` the parser takes the last quote for an escaped one, and reads on.
        is_overrun = bool(_PATH_IN_QUOTES.fullmatch(first.partition("=")[2].strip()))
        is_overrun = is_overrun and (is_damaged or written.startswith("'"))
        if is_damaged or is_overrun:
            yield _Assignment(line, _sure_name(first), fault=_BACKSLASH if is_overrun else _NOT_A_VARIABLE)
            yield from _assignments(rest, line)
        # The last line of an unquoted key ends in `==`, and must not become a visible name.
        elif name and value is not None and value != "=" and _VARIABLE.fullmatch(name):
            yield _Assignment(line, name, value, written, _BACKSLASH if _is_contested(written) else None)
        elif name:
            yield _Assignment(line, _sure_name(first), fault=_NOT_A_VARIABLE)


def _escapes(written: str) -> set[str]:
    """The characters that follow a backslash, up to the closing quote."""
    quoted = re.match(r"""(['"])(?:\\.|(?!\1)[^\\])*+""", written, re.DOTALL)
    return set(_ESCAPE.findall(quoted[0])) if quoted else set()


def _is_contested(written: str) -> bool:
    """Whether python-dotenv changes a backslash that the shell and Node's dotenv both keep."""
    return bool(_escapes(written) & set("\\'" if written.startswith("'") else "'abftv"))


def _doubt(assignment: _Assignment) -> str | None:
    """For a value that most readers agree on."""
    written, value = assignment.written, assignment.value
    if written.startswith('"'):
        escapes = _escapes(written)
        # `\n` is how a key is put on one line, but in `"C:\new"` it begins a folder's name.
        if escapes & set('\\"$`\n') or (escapes and re.match(r'"[A-Za-z]:\\', written)):
            return "has a backslash that readers of .env files differ on; it was read as python-dotenv does"
    elif written.startswith("`"):
        return "was read with its backticks, which Node's dotenv takes for quotes"
    elif not written.startswith("'") and "#" in value:
        return "was read with its `#`, where Node's dotenv would end it; put the value in quotes"
    elif not written.startswith("'") and re.search(r"\s#\S", written):
        return "was read up to its ` #`, which `docker --env-file` keeps; put the value in quotes"
    return None


def _sure_name(line: str) -> str | None:
    return found[1] if (found := _SURE_NAME.match(line)) else None


def _called(assignment: _Assignment) -> str:
    """The last line of an unquoted key may end in one `=`, and then looks like an empty variable."""
    name = assignment.name or ""
    is_sure = assignment.written or "_" in name or name.isupper() or name.islower()
    return name if is_sure else "a variable"


def _left_out(assignment: _Assignment, why: str) -> Problem:
    message = f"{assignment.name} is left out: {why}" if assignment.name else why
    return Problem(line=assignment.line, message=message)
