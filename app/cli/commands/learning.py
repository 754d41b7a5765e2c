"""What Lockleaf has learned from the memories."""

from typing import Any

from app.cli import layout
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.operations.learning import GLOSSARY, PREFERENCES, Learned, LearnedRequest

_IDS_SHOWN = 3


@command(example="lockleaf preferences\nlockleaf preferences --location global --json")
@request_flags(LearnedRequest, skip=set())
def preferences(session: Session, /, **flags: Any) -> None:
    """List the preferences that memories state."""
    reply = session.client.call(PREFERENCES, LearnedRequest.parse(flags))
    listed = "\n\n".join(_describe(entry.text, entry) for entry in reply.preferences)
    session.print(reply, listed or 'No preferences yet. Remember one, such as "Prefer pnpm over npm".')


@command(example="lockleaf glossary")
@request_flags(LearnedRequest, skip=set())
def glossary(session: Session, /, **flags: Any) -> None:
    """List the terms that memories define."""
    reply = session.client.call(GLOSSARY, LearnedRequest.parse(flags))
    listed = "\n\n".join(_describe(f"{entry.term}: {entry.definition}", entry) for entry in reply.glossary)
    session.print(reply, listed or 'No terms yet. Remember one, such as "DLQ stands for dead letter queue".')


def _describe(text: str, entry: Learned) -> str:
    times = "once" if entry.evidence == 1 else f"{entry.evidence:,} times"
    more = " and others" * (len(entry.memories) > _IDS_SHOWN)
    return f"said {times}, in {', '.join(entry.memories[:_IDS_SHOWN])}{more}\n{layout.quoted(text)}"
