"""Decides a piece of content's level, and what of it may be stored in the clear."""

from dataclasses import dataclass, field, replace

from vault.errors import Invalid, Rejected
from vault.governance.classification.strings import Place, rewrite_strings
from vault.governance.detection import Detector, Hit, mask
from vault.model.approvals import Credential
from vault.model.graph import Content
from vault.model.vocabulary import Level, strictest

_NEVER_STORED_UNASKED = {"private_key_pem": "a private key", "ssn": "a social security number"}
# A shorter value would be masked inside ordinary words.
_SHORTEST_ECHO = 6


@dataclass(frozen=True)
class Screened:
    visible: Content
    level: Level
    stub_level: Level = Level.NORMAL
    secret: Content | None = field(default=None, repr=False)
    credentials: list[Credential] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def stub_only(self) -> "Screened":
        """For a name, whose credential is sealed with the memory that names it."""
        return self if self.secret is None else replace(self, secret=None, level=self.stub_level)

    def audit_details(self) -> dict[str, object]:
        return {"rules": self.rules} if self.rules else {}


class Classifier:
    def __init__(self) -> None:
        self.detector = Detector()

    def screen(self, content: Content, declared: Level | None) -> Screened:
        if declared is Level.SECRET:
            return self._declared_secret(content)
        found = self._scan(content)
        rules = sorted({hit.rule for hit in found.hits()})
        if refused := [_NEVER_STORED_UNASKED[rule] for rule in rules if rule in _NEVER_STORED_UNASKED]:
            raise Rejected(
                f"this holds {' and '.join(refused)}, so nothing was stored. "
                "Take it out, or keep it on purpose with level secret and a title"
            )
        level = declared or Level.NORMAL
        warnings = []
        if any(hit.kind == "personal" for hit in found.hits()) and level is not Level.SENSITIVE:
            level = Level.SENSITIVE
            warnings.append("It holds personal data, so it is sensitive: each read is audited.")
        if not found.values:
            return Screened(content, level, rules=rules, warnings=warnings)
        warnings.append(
            "It holds a credential, so it was sealed: recall shows a stub, and reveal asks a person."
        )
        stub = rewrite_strings(content, found.masked)
        stub_level = strictest(level, Level.NORMAL)
        return Screened(stub, Level.SECRET, stub_level, content, found.credentials(), rules, warnings)

    def masked(self, text: str) -> str:
        """For words that are shown or logged but never sealed, such as an agent's reason."""
        return mask(text, self.detector.scan(text))

    def _declared_secret(self, content: Content) -> Screened:
        if not content.title:
            raise Invalid("title: is required with level secret, since it is all that recall will show")
        found = self._scan(content)
        if len(content.text.strip()) >= _SHORTEST_ECHO or content.text == content.title:
            found.values[content.text.strip()] = "secret"
        stub = self.masked(found.masked(Place("title", None), content.title))
        warnings = []
        if content.about or content.tags or content.metadata or content.sessions:
            warnings.append("Every field but the title was sealed, so only the title can be searched.")
        visible = Content(text=stub, title=stub)
        return Screened(
            visible, Level.SECRET, secret=content, credentials=found.credentials(), warnings=warnings
        )

    def _scan(self, content: Content) -> "_Found":
        found = _Found()

        def note(place: Place, text: str) -> str:
            hits = self.detector.scan_value(place.key, text) if place.key else self.detector.scan(text)
            if hits:
                found.add(place, text, hits)
            return text

        rewrite_strings(content, note)
        return found


class _Found:
    def __init__(self) -> None:
        self._hits: dict[tuple[Place, str], list[Hit]] = {}
        self.values: dict[str, str] = {}
        """Each credential, with the rule that found it."""

    def add(self, place: Place, text: str, hits: list[Hit]) -> None:
        self._hits[place, text] = hits
        self.values |= {text[hit.start : hit.end]: hit.rule for hit in hits if hit.kind == "credential"}

    def hits(self) -> list[Hit]:
        return [hit for hits in self._hits.values() for hit in hits]

    def credentials(self) -> list[Credential]:
        return [
            Credential(field=place.field, rule=hit.rule, start=hit.start, end=hit.end)
            for (place, _), hits in self._hits.items()
            for hit in hits
            if hit.kind == "credential"
        ]

    def masked(self, place: Place, text: str) -> str:
        """Also masks a credential where it is repeated without the words that gave it away."""
        stub = mask(text, [hit for hit in self._hits.get((place, text), []) if hit.kind == "credential"])
        for value, rule in self.values.items():
            if len(value) >= _SHORTEST_ECHO or value == stub:
                stub = stub.replace(value, mask(value, [Hit(0, len(value), rule, "credential")]))
        return stub
