"""Tells a changelog's entries, which read like orders but report what a release did.

Any change here needs a new `terms.TERMS_VERSION`.
"""

import re

from vault.model.graph import Content

_VERSION = r"\[?v?\d+\.\d+(?:\.[\dx]+)*(?:[-.+]?[a-z]+[.\d]*)?\]?"
_DATED = r"(?:\W+(?:\(.*|\d{4}\b.*|\d\d?\b.*\d{4}\W*|[a-z]+ \d.*|unreleased\W*))?"
_LOG = (
    r"change ?logs?|changes|release (?:notes|history)|(?:version|revision) history|what'?s (?:new|changed)"
    r"|\[?unreleased\]?|(?:breaking|notable|api|minor|major|patch) changes|bug ?fixes|fixed"
)
# `1.2`, `v1.2 Ada` and `shop 1.2.0` are releases; `1.2 Style` is a section and `Python 3.12` a subject.
_RELEASE = (
    rf"(?:(?:version|release|changes in(?: version)?|new in) ){_VERSION}.*|{_VERSION}{_DATED}"
    rf"|\[?v\d+\.\d+.*|(?:[\w.@/-]+[ @])?\[?v?\d+\.\d+\.\d+\b(?!\.)\S*{_DATED}"
)
_HEADING = re.compile(
    rf"\W*?(?:(?:[\w.-]+ )?change ?log.*|(?:{_LOG})(?:\.\w+)?\W*|{_RELEASE})", re.IGNORECASE
)
_CREDIT = re.compile(
    r"(?:[(\[]\[?(?:(?:gh|bpo|pr|issue)[- ]?#?|#)\d+|[(\[](?=\w*\d)[0-9a-f]{7,40}[)\]]|by @[\w-]+|/pull/\d+)"
    r"(?:\S*|[^a-z]*)\W*$",
    re.IGNORECASE,
)
_MARKED = re.compile(r"(#{1,6}) +(.*)")
_LONGEST_HEADING = 120
_TAIL = 200


def without_changelog(content: Content) -> str:
    """Its text, less what stands under a release's heading or ends with a pull request or a commit."""
    if any(map(_is_heading, [*(content.title or "").split(" > "), *content.tags])):
        return ""
    kept, depth = [], 0
    for line in content.text.splitlines():
        if (marked := _MARKED.match(line)) and not 0 < depth < len(marked[1]):
            depth = len(marked[1]) if _is_heading(marked[2]) else 0
        lead, colon, _ = line.partition(": ")
        is_led_in = colon and any(map(_is_heading, lead.split(" > ")))
        if not (depth or is_led_in or _CREDIT.search(line[-_TAIL:])):
            kept.append(line)
    return "\n".join(kept)


def _is_heading(text: str) -> bool:
    return len(text) <= _LONGEST_HEADING and _HEADING.fullmatch(text.strip()) is not None
