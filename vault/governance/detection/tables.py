"""Credentials in a Markdown table, under a column whose heading names them."""

from collections.abc import Iterator

from vault.governance.detection.assignments import rule_for_field
from vault.governance.detection.rule import Rule, Span, fits
from vault.governance.detection.values import is_key_like, is_password_like


def _find_cells(data: bytes) -> Iterator[Span]:
    headings: list[bytes] = []
    previous = b""
    line_start = 0
    for line in data.split(b"\n"):
        if b"|" not in line:
            headings = []
        elif fits(r"[\s|:-]+", line):
            headings = [cell.strip(b" *`\r") for cell in previous.split(b"|")]
        else:
            cell_start = line_start
            for heading, cell in zip(headings, line.split(b"|"), strict=False):
                value = cell.strip(b" `\r")
                if rule_for_field(heading, value) and (is_password_like(value) or is_key_like(value)):
                    start = cell_start + cell.index(value)
                    yield start, start + len(value)
                cell_start += len(cell) + 1
        previous = line
        line_start += len(line) + 1


RULES = (Rule("table_credential", r"\|[ :]*--", _find_cells),)
