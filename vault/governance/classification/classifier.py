"""Decides a piece of content's level under one policy. Whatever it finds can only raise the level."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256

from vault.crypto.keys import IdKey
from vault.errors import Invalid, Rejected
from vault.governance.classification.clearances import Clearances
from vault.governance.classification.rules import Categories, detector_for, level_by_rules
from vault.governance.classification.run_filter import HASH, RunFilter
from vault.governance.classification.scan_result import (
    SHORTEST_ECHO,
    ScanResult,
    redacted_mark,
    sealed_mark,
    without_echo,
)
from vault.governance.classification.screening import Screened
from vault.governance.classification.strings import Place, rewrite_strings
from vault.model.graph import BETWEEN_TURNS, Content, Node, Space
from vault.model.policy import Policy
from vault.model.policy.classification import FilterStage
from vault.model.vocabulary import Level, NodeType, strictest
from vault.text.detection import mask

_NEVER_STORED_UNASKED = {"private_key_pem": "a private key", "ssn": "a social security number"}
_SEALED = (
    "It holds a credential, so it was sealed: recall shows a stub. "
    "Its id works in use_secret, `lockleaf run` or, last, reveal."
)
_PERSONAL = "It holds personal data, so it is sensitive: each read is audited."
# A mask can change how the words around it read. Text made to do so again and again must not be quadratic.
_MOST_PASSES = 4


def _shows_a_credential(stub: Content) -> bool:
    """False for the stub of a declared secret, which is a title that its author chose to show."""
    return "[SEALED:" in repr(stub.content_fields()).replace("[SEALED:secret]", "")


class Classifier:
    def __init__(self, policy: Policy, ids: IdKey, clearances: Clearances) -> None:
        self.policy = policy
        self.detector = detector_for(policy.pii_secret_filter)
        self._clearances = clearances
        self._settings = policy.data_classification
        self._categories = Categories(self._settings.categories)
        self._run_filter = RunFilter(policy.pii_secret_filter, ids)

    @cached_property
    def fingerprint(self) -> str:
        """A version of the rules. It changes when stored content might be classified more strictly."""
        rules = (self.detector.fingerprint, self._settings.classification_rules, self._filters("persist"))
        return sha256(repr(rules).encode()).hexdigest()

    def screen(self, content: Content, in_run: bool, declared: Level | None, node_type: NodeType) -> Screened:
        """Classifies content for a write. Raises `Rejected` for what may not be stored."""
        found = self.scan(content)
        if declared is Level.SECRET and not in_run:
            return self.declared_secret(content)
        self._refuse(found, in_run)
        if declared is Level.SECRET:
            return self.declared_secret(content)
        level = self._by_rules(content, node_type, declared) or self._default_level()
        if in_run:
            return self._filtered(content, found, level, "persist")
        return self._categorised(self._sealed_if_need_be(content, found, level), node_type)

    def rescreen(self, node: Node, space: Space, stage: FilterStage = "persist") -> Screened:
        """Classifies stored content again. Nothing is refused: it is sealed or redacted instead."""
        if space.kind == "sessions":
            return self.in_session(self.masked_together(node.text.split(BETWEEN_TURNS)), node.level)
        content = Content(**node.content_fields())
        level = self._by_rules(content, node.type, node.read_level) or node.read_level
        found = self.scan(content)
        if space.kind == "run" and not node.sealed:
            return self._filtered(content, found, level, stage)
        return self._sealed_if_need_be(content, found, level, is_stub=node.sealed)

    def scan(self, content: Content) -> ScanResult:
        return ScanResult(self.detector, content, self._clearances.covers)

    def masked(self, text: str) -> str:
        """The text with its credentials masked, for words that are shown or logged but never sealed."""
        return mask(text, self.detector.scan(text))

    def masked_together(self, texts: Sequence[str], clean: Container[str] = ()) -> list[str]:
        """Masks credentials and personal data in place, and a value found in one text in all of them.

        Those that are `clean` were scanned before.
        """
        masked = list(texts)
        echoes: dict[str, str] = {}
        for number, text in enumerate(texts):
            for _ in range(0 if text in clean else _MOST_PASSES):
                if not (found := self.scan(Content(text=masked[number]))).values:
                    break
                masked[number] = found.replaced(redacted_mark).text
                echoes |= {value: redacted_mark(hit, value) for value, hit in found.values.items()}
        for value in sorted(echoes, key=len, reverse=True):
            if len(value) >= SHORTEST_ECHO:
                masked = [without_echo(t, value, echoes[value]) if value in t else t for t in masked]
        return masked

    def in_session(self, masked: Sequence[str], least: Level = Level.NORMAL) -> Screened:
        """A session's node, from what `masked_together` gave. It is never sealed or refused."""
        content = Content(text=BETWEEN_TURNS.join(masked))
        level = self._by_rules(content, NodeType.FACT, least) or least
        return Screened(content, Level.SENSITIVE if level is Level.SECRET else level)

    def without_personal_data(self, node: Node) -> Node:
        found = self.scan(node)
        if not found.has("personal"):
            return node
        return node.model_copy(update=found.replaced(redacted_mark, "personal").content_fields())

    def declared_secret(self, content: Content) -> Screened:
        if not content.title:
            raise Invalid("title: is required with level secret, since it is all that recall will show")
        found = self.scan(content)
        title, text = found.replaced(sealed_mark).title or "", content.text.strip()
        stub = (
            title.replace(text, "[SEALED:secret]") if len(text) >= SHORTEST_ECHO or title == text else title
        )
        warnings = []
        if content.about or content.tags or content.metadata or content.sessions or content.paths:
            warnings.append("Every field but the title was sealed, so only the title can be searched.")
        visible = Content(text=stub, title=stub)
        if _shows_a_credential(visible) or self.scan(visible).has("credential"):
            visible = self._failing_safe(visible)
        return Screened(
            visible, Level.SECRET, secret=content, credentials=found.credentials(), warnings=warnings
        )

    def _refuse(self, found: ScanResult, in_run: bool) -> None:
        refused: Iterable[str] = [rule for rule in found.rules if rule in _NEVER_STORED_UNASKED]
        if in_run and self._filters("persist"):
            refused = {
                *refused,
                *(rule for rule, act in self._run_filter.actions(found).items() if act == "reject"),
            }
        if refused:
            what = " and ".join(
                sorted(_NEVER_STORED_UNASKED.get(rule, f"a match for {rule}") for rule in refused)
            )
            raise Rejected(
                f"this holds {what}, so nothing was stored. Take it out, or keep it on purpose: "
                "remember it with level secret and a title"
            )

    def _by_rules(self, content: Content, node_type: NodeType, declared: Level | None) -> Level | None:
        ruled = level_by_rules(self._settings.classification_rules, content, node_type)
        if ruled is None or self._clearances.covers(content.text):
            return declared
        return strictest(ruled, declared) if declared else ruled

    def _default_level(self) -> Level:
        if self._settings.default_classification is None and self._settings.enforce_on_add:
            raise Rejected(
                "the policy wants a level on everything stored; give public, normal, sensitive or secret"
            )
        return self._settings.default_classification or Level.NORMAL

    def _sealed_if_need_be(
        self, content: Content, found: ScanResult, level: Level, is_stub: bool = False
    ) -> Screened:
        actions = {
            hit.rule: "sealed" if hit.kind == "credential" else "restricted" for hit in found.values.values()
        }
        warnings = []
        if found.has("personal") and level is not Level.SENSITIVE:
            level, warnings = Level.SENSITIVE, [_PERSONAL]
        stub = content
        if found.has("credential") or (is_stub and _shows_a_credential(content)):
            stub = self._failing_safe(found.replaced(sealed_mark, "credential"))
        if not found.has("credential") and (
            stub is content or stub.content_fields() == content.content_fields()
        ):
            return Screened(content, level, actions=actions, warnings=warnings)
        return Screened(
            stub,
            Level.SECRET,
            stub_level=strictest(level, Level.NORMAL),
            secret=content,
            credentials=found.credentials(),
            actions=actions,
            warnings=[*warnings, _SEALED],
        )

    def _failing_safe(self, stub: Content) -> Content:
        """Masks whatever else could be a credential, until a scan of the stub finds nothing more."""

        def without_suspects(place: Place, text: str) -> str:
            if place.field.startswith("sessions."):
                return text
            in_a_name = place.key is None and place.field not in ("text", "title")
            hits = self.detector.suspects(text, in_a_name)
            return mask(text, [h for h in hits if not self._clearances.covers(text[h.start : h.end])])

        for _ in range(_MOST_PASSES):
            stub = rewrite_strings(stub, without_suspects)
            if not (found := self.scan(stub)).has("credential"):
                break
            stub = found.replaced(sealed_mark, "credential")
        return stub

    def _filters(self, stage: FilterStage) -> bool:
        return self.policy.pii_secret_filter.enabled and stage in self.policy.pii_secret_filter.apply_on

    def _filtered(self, content: Content, found: ScanResult, level: Level, stage: FilterStage) -> Screened:
        if not (found.values and self._filters(stage)):
            return Screened(content, level)
        actions = {
            rule: "hashed" if act == HASH else "redacted"
            for rule, act in self._run_filter.actions(found).items()
        }
        logged = self.policy.pii_secret_filter.redaction_config.log_redactions
        return Screened(
            self._run_filter.apply(found),
            Level.SENSITIVE if "hashed" in actions.values() else level,
            actions=actions if logged else {},
            warnings=[f"A match for {rule} was {action}." for rule, action in actions.items()],
        )

    def _categorised(self, screened: Screened, node_type: NodeType) -> Screened:
        """From the stub alone. The table's tags stand in only where the caller gave none."""
        matches = self._categories.of(screened.visible.text) if node_type is NodeType.FACT else []
        if not matches:
            return screened
        tags = screened.visible.tags or list(dict.fromkeys(tag for row in matches for tag in row.tags))
        return replace(
            screened, visible=screened.visible.model_copy(update={"tags": tags}), category=matches[0].name
        )
