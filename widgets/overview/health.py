"""The vault's own state, a labelled line for each subject. The panel has room for six at 80x24."""

from dataclasses import dataclass
from datetime import datetime

from textual.content import Content

from vault.model.backup import BackupState
from vault.model.display import counted
from vault.model.sync import SyncState
from widgets.overview.panel import meter
from widgets.text import dotted, line, unbroken, wrapped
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
    sync: SyncState | None
    backup: BackupState
    problems: list[str]


def health(state: Health, now: datetime, width: int, height: int) -> list[Content]:
    room = width - _LABEL
    # Under each value is a note, shown while there is room.
    subjects = [
        ("Holds", Content.styled(counted(state.items, "node", "nodes"), "bold"), line(_NODES, "$muted")),
        ("Size", *_size(state, room)),
        ("Index", *_index(state)),
        ("Last GC", *_collection(state, now, room)),
        ("Sync", *_sync(state.sync, now)),
        ("Backup", *_backup(state.backup, now)),
    ]
    problems = [line(f"! {problem}", "$error") for problem in state.problems]
    # A problem takes the place of the figures, which matter least.
    subjects = subjects[min(max(0, len(problems) + len(subjects) - height), len(subjects) - 2) :]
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


def _sync(sync: SyncState | None, now: datetime) -> tuple[Content, None]:
    if sync is None:
        return dotted(Content("off"), line("set it up in ctrl+p", "$muted")), None
    when = relative(sync.last_at, now) if sync.last_at else "never"
    if sync.problems:
        return dotted(line("! failing", "$error"), line(f"last {when}", "$muted")), None
    if sync.unsent or sync.last_at is None:
        return dotted(line(f"… {sync.unsent:,} to send", "$warning"), line(when, "$muted")), None
    replicas = counted(sync.replicas, "replica", "replicas")
    return dotted(line(f"✓ {when}", "$verified"), line(replicas, "$muted")), None


def _backup(backup: BackupState, now: datetime) -> tuple[Content, None]:
    when = relative(backup.latest.at, now) if backup.latest else "none yet"
    if backup.failure:
        return dotted(line("! failing", "$error"), line(when, "$muted")), None
    advice = "scheduled" if backup.folder else "" if backup.latest else "see ctrl+p"
    return dotted(Content(when), line(advice, "$muted")), None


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
