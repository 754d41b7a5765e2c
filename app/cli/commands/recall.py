"""Finding memories."""

from typing import Any

import click

from app.cli import layout, streams
from app.cli.commands.sessions import describe_session
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.model.views import Memory
from vault.model.vocabulary import Level
from vault.operations.recall import RECALL, RecallRequest


@command(example='lockleaf recall "which port does staging use?" --limit 3\nlockleaf recall --tags deploy')
@click.argument("query", nargs=-1)
@request_flags(RecallRequest, skip={"query"})
def recall(session: Session, /, query: tuple[str, ...], **flags: Any) -> None:
    """Find memories by keyword and by meaning.

    With no QUERY it lists the newest; `-` reads standard input. A secret is shown as its stub.
    """
    request = RecallRequest.parse(
        {"query": streams.text_or_stdin(" ".join(query)) if query else None, **flags}
    )
    reply = session.client.call(RECALL, request)
    session.print(
        reply, "\n\n".join([*map(_describe, reply.results), *map(describe_session, reply.sessions)])
    )
    if not session.as_json:
        notes = [*([] if reply.results or reply.sessions or query else ["Nothing found."]), *reply.notes]
        if reply.next_cursor:
            notes.append(f"There is more: add --cursor {reply.next_cursor}")
        if notes:
            streams.tell("\n" * bool(reply.results) + "\n".join(notes))


def _describe(memory: Memory) -> str:
    marks = [
        memory.id,
        memory.at,
        f"{memory.project or memory.location}/{memory.context}",
        memory.about and f"about {', '.join(memory.about)}",
        "sealed" if memory.sealed else memory.level is not Level.NORMAL and memory.level,
        memory.record and str(memory.record),
        memory.stale and f"STALE: {memory.stale}",
        memory.branch and f"from unmerged branch {memory.branch}",
        memory.newer and f"newer: {memory.newer}",
        memory.dormant and "dormant",
        *(f"contradicted by {other.id}" for other in memory.contradicted_by),
        memory.shortened and "shortened",
        memory.superseded_by and f"superseded by {memory.superseded_by}",
        *(f"#{tag}" for tag in memory.tags),
    ]
    steps = "".join(f"\n{number}. {step}" for number, step in enumerate(memory.steps, 1))
    title = f"{memory.title}\n" if memory.title and memory.title not in memory.text else ""
    return (
        "  ".join(layout.one_line(mark) for mark in marks if mark)
        + "\n"
        + layout.quoted(title + memory.text + steps)
    )
