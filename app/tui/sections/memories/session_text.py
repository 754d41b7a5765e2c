"""How a session reads: its row, its summary, and a page of its turns."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import partial
from itertools import pairwise

from textual.content import Content

from app.tui.sections.overview.inbox.notices import in_the_app
from vault.model.display import counted
from vault.operations.capture import CaptureState
from vault.operations.sessions import BrowsedSession, ErasedSession, SessionPage, Utterance
from vault.text.language.terms import index_terms, telling_terms
from widgets.detail_pane import Part, hanging, rule
from widgets.fields import labelled
from widgets.markdown import markdown
from widgets.text import block, dotted, line
from widgets.times import relative

Row = BrowsedSession | ErasedSession

_HIGHLIGHT = "bold underline $primary"
_LEAD_IN = 12
_LONG_OPENING = 24
_WORD = re.compile(r"\w+")


def matched(query: str, text: str) -> str:
    """A regular expression for the words of the text that the search counts as the query's."""
    asked = set(telling_terms(query))
    words = (
        [word for word in set(_WORD.findall(text)) if asked.intersection(index_terms(word))] if asked else []
    )
    return rf"\b(?:{'|'.join(map(re.escape, words))})\b" if words else ""


def shortened(titles: Iterable[str]) -> dict[str, str]:
    """The titles that open as another does, as a template makes them, from the first word that differs."""
    short: dict[str, str] = {}
    for one, other in pairwise(sorted(set(titles))):
        shared = os.path.commonprefix([one, other]).rfind(" ") + 1  # noqa: RUF071 (words, not paths)
        if shared >= _LONG_OPENING:
            for title in (one, other):
                short[title] = min(short.get(title, title), f"…{title[shared:]}", key=len)
    return short


def headline(row: Row, query: str, short: Mapping[str, str]) -> Content:
    """Its title or, in a search, the passage from just before its first match."""
    if isinstance(row, ErasedSession):
        return line(f"Erased session {row.id}", "$muted")
    marks = [("outside ", "$warning")] * row.outside + [("dormant ", "$muted")] * row.dormant
    text = " ".join((row.passage or short.get(row.title, row.title)).split())
    if not (row.passage and (pattern := matched(query, text))):
        return Content.assemble(*marks, line(text))
    first = re.search(pattern, text)
    start = text.rfind(" ", 0, max(0, first.start() - _LEAD_IN)) + 1 if first else 0
    shown = line(f"…{text[start:]}" if start else text).highlight_regex(pattern, style=_HIGHLIGHT)
    return Content.assemble(*marks, shown)


def summary(row: Row, query: str, now: datetime) -> list[Part]:
    if isinstance(row, ErasedSession):
        said = f"It was erased {relative(row.erased_at, now)}, and only its id is left."
        return [Content(f"{said} Capture and import pass it over until r readmits it.")]
    notes = [
        row.erased_at and f"Forgotten. It is erased {relative(row.erased_at, now)}; r brings it back.",
        row.outside and "It read outside text, such as the web, so others' words may be in it.",
        row.dormant and "Long unused: it ranks lower, and is not given unasked.",
    ]
    fields = [
        ("Project", dotted(line(row.place), line(row.branch or ""))),
        ("Client", line(row.client, "$agent")),
        ("Last turn", line(_moment(row.at))),
        ("Changed", Content("\n").join(map(line, row.files))),
    ]
    passage = [markdown(row.passage, matched(query, row.passage)), rule] if row.passage else []
    warnings = [Content.styled(note, "$warning") for note in notes if note]
    return [*passage, line(" ".join(row.title.split()), "bold"), *warnings, labelled(fields)]


def ends(row: BrowsedSession) -> Iterator[Part]:
    for heading, text in (("It began", row.request), ("It ended", row.outcome)):
        if text:
            yield from (Content(), Content.styled(heading, "$muted"), markdown(text))


def transcript(row: BrowsedSession, page: SessionPage, query: str, now: datetime) -> Iterator[Part]:
    if page.start:
        yield Content.styled(f"↑ {counted(page.start, 'passage')} before this: p", "$muted")
    else:
        yield from summary(row.model_copy(update={"passage": ""}), "", now)
    for each in page.utterances:
        yield Content()
        yield from _utterance(each, row.client, query)
    yield Content()
    if page.end < page.total:
        yield Content.styled(f"↓ {counted(page.total - page.end, 'passage')} after this: n", "$muted")
    else:
        yield labelled([("Read", Content("\n").join(map(line, page.files_read)))])
        yield Content.styled("The session ends here.", "$muted")


def capture_line(state: CaptureState) -> Content:
    kept = line(counted(state.sessions, "session"), "$muted")
    if state.clients:
        following = line(f"● Capturing {', '.join(state.clients)}", "$success")
        pending = line(f"{state.pending:,} to read" if state.pending else "", "$warning")
        first = dotted(following, kept, pending, line("C stops", "$muted"))
    else:
        first = dotted(line("○ Capture is off", "$warning"), kept, line("c turns it on", "$muted"))
    told = [
        *(line(f"✗ {each}", "$error") for each in state.problems),
        *(line(in_the_app(note), "$warning") for note in state.notes),
    ]
    return Content("\n").join([first, *told])


def _utterance(said: Utterance, client: str, query: str) -> Iterator[Part]:
    """Behind a bar, so that nothing in it can pass for another speaker's heading."""
    if said.speaker == "command":
        for text in said.passages:
            pattern, shown = matched(query, text), block(text, "$muted")
            shown = shown.highlight_regex(pattern, style=_HIGHLIGHT) if pattern else shown
            yield partial(hanging, Content.styled("  $ ", "$muted"), [shown])
        return
    name, role = ("You", "$primary") if said.speaker == "person" else (client, "$agent")
    text, bar = "\n\n".join(said.passages), Content.styled("▌ ", role)
    yield dotted(line(name, f"bold {role}"), line(_moment(said.at), "$muted"))
    yield partial(hanging, bar, [markdown(text, matched(query, text))], rest=bar)


def _moment(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"
