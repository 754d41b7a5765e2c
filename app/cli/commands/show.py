"""One memory in full."""

from typing import Any

import click

from app.cli import layout
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.model.views import MemoryDetail
from vault.operations.memory import SHOW, OneMemory

_WAYS = "ask with `lockleaf secret use`, `lockleaf run` or, last, `lockleaf reveal`"


@command(example="lockleaf show ID")
@click.argument("id")
@request_flags(OneMemory, skip={"id"})
def show(session: Session, **arguments: Any) -> None:
    """Show one memory with its links and history."""
    memory = session.client.call(SHOW, OneMemory.parse(arguments))
    session.print(memory, _describe(memory))


def _describe(memory: MemoryDetail) -> str:
    facts = {
        "Id": memory.id,
        "Title": memory.title,
        "Level": f"{memory.level}, sealed; {_WAYS}" if memory.sealed else memory.level,
        "Store": f"{memory.project or memory.location}/{memory.context}",
        "Type": [part for part in (memory.type, memory.kind, memory.tier) if part],
        "About": memory.about,
        "Tags": memory.tags,
        "Session": memory.session,
        "Metadata": memory.metadata,
        "Record": memory.record and str(memory.record),
        "Written by": list(dict.fromkeys([memory.author, *memory.agents])),
        "When": memory.at,
        "State": memory.state,
        "Countdown": memory.expires_at and f"{memory.fate} from {layout.one_line(memory.expires_at)}",
        "Muted": "the hook does not offer it" if memory.muted else None,
        "Stale": memory.stale,
        "Unmerged branch": memory.branch,
        "Superseded by": memory.superseded_by,
    }
    parts = [layout.quoted(memory.text), layout.fields(facts)]
    if memory.links:
        links = [(link.type, "to" if link.outgoing else "from", link.id, link.text) for link in memory.links]
        more = f"\nand {memory.more_links:,} more" if memory.more_links else ""
        parts.append(layout.table(["LINK", "", "ID", "TEXT"], links) + more)
    if memory.history:
        changes = [(revision.at, revision.agent, revision.change) for revision in memory.history]
        parts.append(layout.table(["WHEN", "AGENT", "CHANGE"], changes))
    return "\n\n".join(parts)
