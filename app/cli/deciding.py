"""Going through the waiting requests with a person at the terminal."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from app.cli import prompts, streams
from app.cli.cards import full_card
from app.client.reviewer import Reviewer
from vault.errors import Locked, NotFound, Rejected, VaultError
from vault.model.approvals import GONE_NOTICE, Approval, VerifiedSecret
from vault.model.cards import client_effect, client_of, grant_effect, once
from vault.model.display import printable
from vault.model.times import format_duration, parse_duration
from vault.operations.approvals import DENY, DenyRequest

Outcome = dict[str, Any]

_USUAL_SPAN = "15m"


@dataclass(frozen=True)
class Extent:
    """How far an approval goes. By default, once."""

    duration: timedelta | None = None
    while_client_runs: bool = False

    @property
    def is_grant(self) -> bool:
        return self.duration is not None or self.while_client_runs

    def worded(self, request: Approval) -> str:
        parts = [f"for {format_duration(self.duration)}"] if self.duration else []
        if self.while_client_runs:
            parts.append(printable(f"while {client_of(request)} runs", one_line=True))
        return " ".join(parts) or "once"


def approve(
    reviewer: Reviewer, request: Approval, secret: VerifiedSecret | None, extent: Extent
) -> tuple[Outcome, str]:
    """Approves what was shown. Returns the outcome, for a program and for a person."""
    gone = reviewer.approve(request.id, secret, extent.duration, extent.while_client_runs).gone
    outcome: Outcome = {
        "id": request.id,
        "decision": "approved",
        "for": format_duration(extent.duration) if extent.duration else None,
        "secret": secret,
    }
    words = f"Approved {extent.worded(request)}."
    if extent.while_client_runs:
        outcome["while_runs"] = client_of(request)
    if gone:
        outcome["gone"] = True
        words += f" {GONE_NOTICE}"
    if request.kind == "export":
        outcome["approval_token"] = request.id
        words += f" Its approval_token is {request.id}"
    return outcome, words


def tell_of_grant(request: Approval, with_client: bool) -> None:
    streams.tell(printable(grant_effect(request), one_line=True))
    if with_client and (client := client_of(request)):
        streams.tell(printable(client_effect(client), one_line=True))


def decide(reviewer: Reviewer, listed: Approval) -> Outcome:
    """Shows one request, asks, and does as told. A request that fails does not stop those after it."""
    try:
        outcome, words = _decide(reviewer, listed)
    except Locked:
        raise
    except VaultError as error:
        decision = "lapsed" if isinstance(error, NotFound) else "failed"
        outcome = {"id": listed.id, "decision": decision, "error": error.message}
        words = f"Request {listed.id}: {error}"
    streams.tell(words)
    return outcome


def _decide(reviewer: Reviewer, listed: Approval) -> tuple[Outcome, str]:
    choices = {"o": "once", "t": "time", "w": "while", "d": "deny", "s": "skip"}
    try:
        request, secret = reviewer.examine(listed.id)
    except Rejected as error:
        request, secret = listed, None
        streams.tell(f"Request {listed.id} is not verified, so it can only be denied: {error.message}")
        offers = {}
    else:
        streams.tell(full_card(request, secret))
        offers = {"o": f"approve one {once(request)[0]}"}
        if request.kind != "export":
            tell_of_grant(request, with_client=True)
            offers["t"] = "for a time"
        if client := client_of(request):
            offers["w"] = printable(f"while {client.name} runs", one_line=True)
    refusals = {"d": "deny", "s": "skip"}
    menu = "\n".join(
        "  ".join(f"[{key}] {words}" for key, words in row.items()) for row in (offers, refusals) if row
    )
    offers |= refusals
    while (typed := prompts.ask(f"{menu}\nYour answer [s]:").lower()) not in ("", "n", "no"):
        key = next((key for key in offers if typed in (key, choices[key])), None)
        if key == "s":
            break
        if key == "d":
            note = prompts.ask("A note for the agent, if you like:") or None
            reviewer.call(DENY, DenyRequest.parse({"id": request.id, "note": note}))
            return {"id": request.id, "decision": "denied"}, "Denied."
        if key in ("o", "w"):
            return approve(reviewer, request, secret, Extent(while_client_runs=key == "w"))
        if key is None:
            streams.tell(f"Type one of {', '.join(offers)}.")
        elif duration := _ask_duration():
            return approve(reviewer, request, secret, Extent(duration))
    return {"id": request.id, "decision": "skipped"}, "Skipped. It is still waiting."


def _ask_duration() -> timedelta | None:
    if not (typed := prompts.ask(f"For how long, such as {_USUAL_SPAN} or 8h (enter goes back)?")):
        return None
    try:
        return parse_duration(typed)
    except ValueError as error:
        streams.tell(f"Not approved: {error}.")
        return None
