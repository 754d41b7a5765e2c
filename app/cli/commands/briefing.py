"""What to know first, and what to clear away."""

from pathlib import Path
from typing import Any

from app.cli import layout
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.formats.live_git import live_git
from vault.model.display import counted
from vault.operations.briefing import BRIEFING, TIDY, BriefingRequest, TidyRequest, Untidy
from vault.text.briefing_text import briefing_text, fact_text

_SAID_ABOVE = {"transient": None, "contradicted": None}


@command(example="lockleaf briefing\nlockleaf briefing --budget-tokens 500 --agent claude-code")
@request_flags(BriefingRequest)
def briefing(session: Session, /, **flags: Any) -> None:
    """Show blockers, current state and what changed.

    Facts that the live git branch and head contradict are marked.
    """
    reply = session.client.call(BRIEFING, BriefingRequest.parse(_with_git(session, flags)))
    session.print(reply, lambda: briefing_text(reply))


@command(example="lockleaf tidy\nlockleaf tidy --location project --json")
@request_flags(TidyRequest)
def tidy(session: Session, /, **flags: Any) -> None:
    """List facts to drop and contradictions to settle.

    It changes nothing: each entry comes with the command that settles it.
    """
    reply = session.client.call(TIDY, TidyRequest.parse(_with_git(session, flags)))
    session.print(reply, lambda: _untidy_text(reply))


def _with_git(session: Session, flags: dict[str, Any]) -> dict[str, Any]:
    return {**flags, "git": live_git(session.project or Path())}


def _untidy_text(found: Untidy) -> str:
    droppable = {"Stale": found.stale, "Duplicate": found.duplicates, "Transient": found.transient}
    entries = [
        [f"{kind}: {fact.why}", fact_text(fact.model_copy(update=_SAID_ABOVE)), f"$ {fact.command}"]
        for kind, facts in droppable.items()
        for fact in facts
    ]
    entries += [
        [
            f"Overgrown: {entity.name} holds {counted(entity.facts, 'fact')}, "
            f"{entity.characters:,} characters",
            f"read them: {entity.review}",
            "or drop the stale and the oldest:",
            f"$ {entity.command}",
        ]
        for entity in found.overgrown
    ]
    entries += [
        [
            f"Contradiction: {pair.why}",
            f"older: {fact_text(pair.older)}",
            f"newer: {fact_text(pair.newer)}",
            "to keep the newer:",
            f"$ {pair.command}",
        ]
        for pair in found.contradictions
    ]
    if found.left_out:
        counts = ", ".join(f"{count:,} {name}" for name, count in found.left_out.items())
        entries.append([f"Left out: {counts}. Raise --limit to see them."])
    return "\n\n".join("\n  ".join(map(layout.one_line, lines)) for lines in entries) or "Nothing to tidy."
