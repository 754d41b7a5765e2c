"""Lists of countdowns: fetching their pages, and printing them."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar

import click

from app.cli import layout, streams
from app.cli.session import Session
from vault.model.display import clipped
from vault.model.views import Retained
from vault.operations.retention import LONGEST_PAGE, RetainedPage

_SCREENFUL = 50
_TEXT_WIDTH = 60

Function = TypeVar("Function", bound=Callable[..., None])


def paging_options(function: Function) -> Function:
    limit = f"Only the first so many.  [default: {_SCREENFUL}; with --json, all]"
    function = click.option("--cursor", help="Go on from where an earlier list stopped.")(function)
    return click.option("--limit", type=click.IntRange(min=1), metavar="N", help=limit)(function)


def print_list(
    session: Session,
    fetch: Callable[[dict[str, Any]], RetainedPage],
    limit: int | None,
    cursor: str | None,
    nothing: str,
) -> None:
    """Prints a paged list. `fetch` takes a page's `limit` and `cursor`."""
    limit = limit or (None if session.as_json else _SCREENFUL)
    memories: list[Retained] = []
    while True:
        size = min(LONGEST_PAGE, limit - len(memories)) if limit else LONGEST_PAGE
        page = fetch({"limit": size, "cursor": cursor})
        memories += page.memories
        cursor = page.next_cursor
        if cursor is None or len(memories) == limit:
            break
    session.print(memories, lambda: table(memories) if memories else nothing)
    if cursor is not None:
        streams.tell(f"Listed {len(memories):,} of {page.total:,}. For the next, add --cursor={cursor}")


def table(memories: Sequence[Retained]) -> str:
    rows = [(m.id, m.level, *_next_event(m), m.place, clipped(m.text, _TEXT_WIDTH)) for m in memories]
    return layout.table(["ID", "LEVEL", "OUTLOOK", "WHEN", "WHERE", "TEXT"], rows)


def _next_event(memory: Retained) -> tuple[str, datetime | None]:
    graph_end, own_end = memory.graph_ends_at, memory.expires_at
    if graph_end and (own_end is None or graph_end < own_end):
        return "will be deleted (its graph ends)", graph_end
    return _outlook(memory), own_end


def _outlook(memory: Retained) -> str:
    if memory.state in ("dormant", "archived"):
        return f"{memory.state} since"
    if memory.state == "due":
        return "awaits deletion"
    if memory.fate is None:
        return "pinned" if memory.pinned else "kept"
    if memory.state == "forgotten":
        return "will be deleted (forgotten)"
    cause = " (ttl)" if memory.expires_at == memory.ttl_at else " (warning)" if memory.warned else ""
    return f"will be {memory.fate}{cause}"
