"""What a scan found in a piece of content, field by field."""

import re
from collections.abc import Callable

from vault.governance.classification.strings import Place, rewrite_strings, rewritten_fields
from vault.model.approvals import Credential
from vault.model.graph import Content
from vault.text.detection import Detector, Hit, mask

# A shorter value would be masked inside ordinary words.
SHORTEST_ECHO = 6

# What an echo leaves alone: a mask, and the scheme of `postgres://app:postgres@db`.
_KEPT = re.compile(r"(\[(?:SEALED|REDACTED|HASHED):[a-z_]{1,40}\]|\b[a-z][a-z0-9+]{1,30}://)")

Replace = Callable[[Hit, str], str]


class ScanResult:
    def __init__(self, detector: Detector, content: Content, is_cleared: Callable[[str], bool]) -> None:
        self._content = content
        self._hits: dict[tuple[Place, str], list[Hit]] = {}
        self.values: dict[str, Hit] = {}
        """Each credential or piece of personal data, with a hit that found it."""

        def note(place: Place, text: str) -> str:
            hits = detector.scan_field(place.key, text, place.labels)
            if hits and (hits := [hit for hit in hits if not is_cleared(text[hit.start : hit.end])]):
                self._hits[place, text] = hits
                self.values |= {text[hit.start : hit.end]: hit for hit in hits}
            return text

        rewritten_fields(content, note)

    @property
    def rules(self) -> list[str]:
        return sorted({hit.rule for hits in self._hits.values() for hit in hits})

    def has(self, kind: str) -> bool:
        return bool(self._hits) and any(hit.kind == kind for hits in self._hits.values() for hit in hits)

    def credentials(self) -> list[Credential]:
        return [
            Credential(field=place.field, rule=hit.rule, start=hit.start, end=hit.end)
            for (place, _), hits in self._hits.items()
            for hit in hits
            if hit.kind == "credential"
        ]

    def replaced(self, replace: Replace, kind: str | None = None) -> Content:
        """Also replaces a value where it is repeated without the words that gave it away."""
        echoes = {
            value: replace(hit, value) for value, hit in self.values.items() if kind in (None, hit.kind)
        }

        def rewrite(place: Place, text: str) -> str:
            hits = [hit for hit in self._hits.get((place, text), []) if kind in (None, hit.kind)]
            text = mask(text, hits, replace)
            for value, replacement in echoes.items():
                if value in text and (len(value) >= SHORTEST_ECHO or value == text):
                    text = without_echo(text, value, replacement)
            return text

        return rewrite_strings(self._content, rewrite)


def without_echo(text: str, value: str, replacement: str) -> str:
    if _KEPT.search(value):
        return text.replace(value, replacement)
    pieces = _KEPT.split(text)
    pieces[::2] = (piece.replace(value, replacement) for piece in pieces[::2])
    return "".join(pieces)


def sealed_mark(hit: Hit, value: str) -> str:
    return f"[SEALED:{hit.rule}]"


def redacted_mark(hit: Hit, value: str) -> str:
    return f"[REDACTED:{hit.rule}]"
