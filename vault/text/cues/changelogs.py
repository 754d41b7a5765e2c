"""Tells a changelog's entries, which read like orders but report what a release did.

Any change here needs a new `terms.TERMS_VERSION`.
"""

import re

from vault.model.graph import Content

_VERSION = r"\[?v?\d+\.\d+(?:\.[\dx]+)*(?:[-.+]?[a-z]+[.\d]*)?\]?"
# `1.2`, `v1.2 Ada` and `shop 1.2.0` are releases; `1.2 Style` is a section and `Python 3.12` a subject.
_RELEASES = (
    rf"{_VERSION}(?:\W*|\(http.*)",
    r"\[?v\d+\.\d+.*",
    r"[\w.@/-]+[ @]v?\d+\.\d+\.\d+(?!\.)\S*",
    rf"(?:version|release|(?:\w+ )?(?:changes|new) (?:in|since|between|for)(?: [\w-]+)?) {_VERSION}.*",
    r"(?=.*\d\.\d).*(?<![\w.])(?:19|20)\d\d(?![\w.]).*",
    r"(?:.*\W)?unreleased\W*",
)
_RELEASE = re.compile("|".join(_RELEASES), re.IGNORECASE)
_DOCUMENT = re.compile(
    r"(?:[\w.-]+ )?(?:change ?log|release (?:notes|history)|(?:version|revision) history)(?:\.\w+)?"
    r"|(?:changes|history|news)(?:\.\w+)?",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"(?:[(\[]\[?(?:(?:gh|bpo|pr)[- ]?#?|#)\d+|[(\[](?=\w*\d)[0-9a-f]{7,40}[)\]]|by @[\w-]+|/pull/\d+)"
    r"(?:\S*|[^a-z]*)$",
    re.IGNORECASE,
)
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_LONGEST_HEADING = 200
_TAIL = 200


def without_changelog(content: Content) -> str:
    """Its text, less what stands under a release's heading or ends with a pull request or a commit."""
    # Lower down, `Changelog` heads the conventions for keeping one.
    headings = (content.title or "").split(" > ")
    if _DOCUMENT.fullmatch(headings[0]) or any(map(_is_release, headings)):
        return ""
    kept, depth = [], 0
    for line in content.text.splitlines():
        if (heading := _HEADING.match(line)) and not 0 < depth < len(heading[1]):
            depth = len(heading[1]) if _is_release(heading[2]) else 0
        lead, colon, _ = line.partition(": ")
        is_led_in = colon and any(map(_is_release, lead.split(" > ")))
        if not (depth or is_led_in or _CREDIT.search(line[-_TAIL:])):
            kept.append(line)
    return "\n".join(kept)


def _is_release(heading: str) -> bool:
    return len(heading) <= _LONGEST_HEADING and _RELEASE.fullmatch(heading.strip(" *`")) is not None
