"""Plays the shop's past weeks to a keeper whose clock is set back, so that every date is the engine's own."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import NoReturn

from app.demo.notes import ARCHITECTURE, CLAUDE, CODEX, CURSOR, GEMINI, LINKS, Note, notes
from app.demo.reviews import STEPS
from app.demo.sample import REVIEWER, Sample
from app.keeper.server import Keeper
from vault.crypto.keys import EverydayKey
from vault.errors import Unavailable

Scene = tuple[float, Callable[[], object]]
"""How many days ago it happens, and what."""

_SEARCHES = ["checkout", "redis sessions", "release", "coupon cart", "search ranking", "order states"]
_SEARCH_DAYS = (26.5, 23, 21.5, 21.4, 19, 17.5, 16, 15.8, 13, 11.3, 11.2, 9, 7, 5.5, 5.2, 4, 3, 2.3, 1.1, 0.2)


def write_history(
    sample: Sample,
    key: EverydayKey,
    now: datetime,
    more: Iterable[Scene] = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Writes the history, and `more` in its place in time, into a vault that no keeper has open."""
    scenes = sorted([*_scenes(sample, now), *more], key=lambda scene: -scene[0])
    then = now - timedelta(days=scenes[0][0])
    with _keeper(sample, key, lambda: then):
        for done, (days_ago, play) in enumerate(scenes, 1):
            then = now - timedelta(seconds=round(days_ago * 86_400))
            play()
            progress(done, len(scenes))


def _scenes(sample: Sample, now: datetime) -> Iterator[Scene]:
    def day(days_ago: int | None) -> str | None:
        return None if days_ago is None else (now - timedelta(days=days_ago)).date().isoformat()

    def link_notes() -> None:
        for source, kind, target in LINKS:
            sample.do(
                CLAUDE, "edges.link", source=sample.ids[source], rel_type=kind, target=sample.ids[target]
            )

    for note in notes():
        yield note.days_ago, partial(_remember, sample, note)
    for step in STEPS:
        operation = f"graph.{step.action}"
        yield step.days_ago, partial(sample.do, step.agent, operation, graph_id=step.graph, **step.arguments)
    edges = [
        {"source": source, "rel_type": kind, "target": target, "valid_from": day(start), "valid_to": day(end)}
        for source, kind, target, start, end in ARCHITECTURE
    ]
    yield 12.5, partial(sample.do, CLAUDE, "edges.bulk_link", edges=edges)
    for turn, days_ago in enumerate(_SEARCH_DAYS):
        agent, query = (CLAUDE, CODEX, CURSOR)[turn % 3], _SEARCHES[turn % len(_SEARCHES)]
        yield (
            days_ago,
            partial(sample.do, agent, "recall", query=query, limit=2 + turn % 3, modes=["keyword"]),
        )
    yield (
        14,
        lambda: sample.do(REVIEWER, "retention.pin", ids=[sample.ids["cents"], sample.ids["migrations"]]),
    )
    yield 2.2, lambda: sample.approve(CLAUDE, "github", "Publishing v2.3.1")
    yield 1.5, lambda: sample.deny(GEMINI, "github", "To list open issues", "Public issues need no token")
    yield 1.0, lambda: sample.do(CODEX, "forget", id=sample.ids["flags"])
    yield 0.8, lambda: sample.approve(CURSOR, "payments", "Replaying a failed webhook locally")
    yield 0.02, link_notes
    yield 0.01, partial(sample.do, REVIEWER, "gc")


def _remember(sample: Sample, note: Note) -> None:
    more = dict(note.more or {})
    name = more.pop("name", None)
    if "supersedes" in more:
        more["supersedes"] = sample.ids[more["supersedes"]]
    about, tags = note.about.split(), note.tags.split()
    stored = sample.do(note.agent, "remember", text=note.text, about=about, tags=tags, **more)
    if name:
        sample.ids[name] = stored["id"]


def _no_model(_name: str) -> NoReturn:
    raise Unavailable("the keeper that serves the demo makes the vectors")


@contextmanager
def _keeper(sample: Sample, key: EverydayKey, clock: Callable[[], datetime]) -> Iterator[None]:
    keeper = Keeper(sample.home, key, clock, _no_model)
    keeper.engine.collector.settle_seconds = None
    serving = threading.Thread(target=keeper.serve, name="history", daemon=True)
    serving.start()
    try:
        yield
    finally:
        sample.close()
        keeper.stop()
        serving.join()
