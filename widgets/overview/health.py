"""The vault's own state, a labelled line for each subject. The panel has room for six at 80x24."""

from dataclasses import dataclass
from datetime import datetime

from textual.content import Content

from widgets.overview.panel import meter
from widgets.text import counted, dotted, line, unbroken, wrapped
from widgets.times import relative

_LABEL = 9
_NODES = "memories, names and more"
_MEGABYTE = 2**20
_NEARLY_FULL = 0.8


@dataclass(frozen=True)
class Health:
    items: int
    size: int
    limit: int
    model: str | None
    unindexed: int
    next_model: str | None
    gc_at: datetime | None
    gc_done: list[str]
    next_gc_at: datetime
    problems: list[str]


def health(state: Health, now: datetime, width: int, height: int) -> list[Content]:
    room = width - _LABEL
    # Under each value is a note, shown while there is room.
    subjects = [
        ("Holds", Content.styled(counted(state.items, "node", "nodes"), "bold"), line(_NODES, "$muted")),
        ("Size", *_size(state, room)),
        ("Index", *_index(state)),
        ("Last GC", *_collection(state, now, room)),
    ]
    problems = [line(f"! {problem}", "$error") for problem in state.problems]
    spare = height - len(problems) - len(subjects)
    notes: dict[str, list[Content]] = {}
    for label, _, more in reversed(subjects):
        parts = wrapped(more.plain, room) if more else []
        notes[label] = [Content.styled(part, "$muted") for part in parts[: max(0, spare)]]
        spare -= len(notes[label])
    lines = problems
    for label, value, _ in subjects:
        lines.append(Content.assemble((label.ljust(_LABEL), "$muted"), value))
        lines += [note.pad_left(_LABEL) for note in notes[label]]
    return lines


def _size(state: Health, room: int) -> tuple[Content, None]:
    share = state.size / max(state.limit, 1)
    is_tight = share >= _NEARLY_FULL
    used = f"{round(state.size / _MEGABYTE):,}" if state.size >= _MEGABYTE else "<1"
    words = f"{'! ' * is_tight}{used} of {state.limit / _MEGABYTE:,g} MB "
    bar = meter(share, max(0, room - len(words)), "$error" if is_tight else "$primary")
    return Content.assemble((words, "$error" if is_tight else ""), bar), None


def _index(state: Health) -> tuple[Content, Content]:
    if state.model is None:
        return Content.styled("! search by keyword only", "$warning"), line("lockleaf model fetch", "$muted")
    model = line(state.model, "$muted")
    if state.next_model:
        return line(f"… moving to {state.next_model}", "$warning"), model
    if state.unindexed:
        return Content.styled(f"… {state.unindexed:,} still to embed", "$warning"), model
    return Content.styled("✓ up to date", "$verified"), model


def _collection(state: Health, now: datetime, room: int) -> tuple[Content, Content | None]:
    upcoming = f"next {relative(state.next_gc_at, now)}" if state.next_gc_at > now else "the next is due"
    if room < 40:
        upcoming = ""
    if state.gc_at is None:
        return dotted(Content("none yet"), line(upcoming, "$muted")), None
    done = ", ".join(map(unbroken, state.gc_done))
    return dotted(Content(relative(state.gc_at, now)), line(upcoming, "$muted")), line(
        done or "no changes", "$muted"
    )
