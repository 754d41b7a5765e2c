"""An item of the Inbox, of whichever kind, as a row and in detail."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePath

from textual.content import Content

from vault.operations.exposures import Exposure
from vault.operations.inbox import Dispute, DoubtedFact, OpenLeak, StaleFact
from vault.operations.rules import ListedRule
from widgets.detail_pane import Part, rule
from widgets.fields import labelled
from widgets.inbox.comparison import differing, from_first_difference, on_one_line, side_by_side
from widgets.key_hints import key_hints
from widgets.line_table import Column
from widgets.markdown import markdown
from widgets.memories.rules import rule_detail, rule_place
from widgets.text import dotted, from_home, line, place_name
from widgets.times import relative

Subject = OpenLeak | Exposure | ListedRule | Dispute | StaleFact

KINDS = {"leak": "$error", "rule": "$agent", "conflict": "$warning", "stale": "$muted"}
"""With their styles."""
_ANSWERS = {
    "leak": {"r": "it is rotated, or harmless"},
    "rule": {"c": "confirm", "e": "edit", "d": "forget"},
    "conflict": {"n": "newer replaces older", "s": "older stands", "b": "both hold"},
    "stale": {"t": "still true", "e": "correct", "d": "forget"},
}


@dataclass(frozen=True)
class Item:
    subject: Subject
    kind: str
    key: str
    node_id: str
    text: str
    place: str
    at: datetime | None

    @classmethod
    def of(cls, subject: Subject) -> "Item":
        match subject:
            case OpenLeak():
                text = f"{subject.kind} in transcript {PurePath(subject.file).name}"
                return cls(subject, "leak", subject.id, subject.session, text, "", subject.at)
            case Exposure():
                text = f"{', '.join(subject.kinds)} in memory: {subject.stub or '(erased)'}"
                key = f"exposed:{subject.id}"
                return cls(subject, "leak", key, subject.id, text, subject.store, subject.masked_at)
            case ListedRule():
                place = rule_place(subject)
                return cls(subject, "rule", subject.id, subject.id, subject.text, place, subject.at)
            case Dispute(older=older, newer=fact):
                kind, key = "conflict", f"{older.id}:{fact.id}"
            case StaleFact(fact=fact):
                kind, key = "stale", ":".join([fact.id, *subject.evidence])
        return cls(subject, kind, key, fact.id, fact.text, fact.store, fact.at)

    @property
    def whole_text(self) -> str:
        older = f"{self.subject.older.text}\n" if isinstance(self.subject, Dispute) else ""
        return older + self.text


def item_columns(clock: Callable[[], datetime]) -> list[Column[Item]]:
    return [
        Column("Kind", lambda item, _: line(item.kind, KINDS[item.kind]), width=8),
        Column("What", _what, share=1),
        Column("Project", lambda item, _: line(place_name(item.place), "$muted"), width=12),
        Column(
            "When",
            lambda item, _: line(relative(item.at, clock()) if item.at else "", "$muted"),
            width=14,
            needs=90,
        ),
    ]


def _what(item: Item, width: int) -> Content:
    if isinstance(item.subject, Dispute):
        return on_one_line(item.text, item.subject.older.text, width)
    return line(" ".join(item.text[:400].split()))


def item_detail(item: Item, now: datetime) -> list[Part]:
    """The keys come first, so that a long text can't push them out of view."""
    return [key_hints(_ANSWERS[item.kind]), rule, *_evidence(item.subject, now)]


def _evidence(subject: Subject, now: datetime) -> list[Part]:
    match subject:
        case Dispute():
            older, newer = map(from_first_difference, differing(subject.older.text, subject.newer.text))
            left = [_heading("Older", subject.older, now), older]
            right = [_heading("Newer", subject.newer, now), newer]
            return [side_by_side(left, right), Content(), labelled([("Why", line(subject.why))])]
        case StaleFact(fact=fact):
            why = labelled([("Why", line(reason, "$warning")) for reason in subject.reasons])
            return [why, labelled([("Stored", _origin(fact, now))]), Content(), markdown(fact.text)]
        case ListedRule():
            return rule_detail(subject, now)
        case OpenLeak():
            fields = [
                ("Kind", line(subject.kind)),
                ("Where", line(f"{from_home(Path(subject.file))}:{subject.line}")),
                ("Written", line(relative(subject.at, now))),
            ]
            advice = "A credential lies in a client's plaintext transcript. Rotate it."
        case Exposure():
            since, until = (relative(at, now) for at in (subject.readable_since, subject.masked_at))
            fields = [
                ("Kind", line(", ".join(subject.kinds))),
                ("Memory", dotted(line(subject.title or ""), line(subject.stub or "erased since"))),
                ("Readable", line(f"from {since} until {until}")),
            ]
            advice = "Agents could read a credential before new rules masked it. Rotate it."
    return [Content(advice), labelled(fields)]


def _heading(name: str, fact: DoubtedFact, now: datetime) -> Content:
    return dotted(line(name, "bold"), _origin(fact, now))


def _origin(fact: DoubtedFact, now: datetime) -> Content:
    is_rule = line("rule" if fact.is_rule else "", "$warning")
    return dotted(line(relative(fact.at, now), "$muted"), line(fact.by, "$agent"), is_rule)
