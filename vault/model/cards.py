"""What a person is told of a request, in the app and on the command line alike.

Each row says whose word it is. Its text is other people's, so whoever draws it must make it printable.
"""

import shlex
from dataclasses import dataclass
from typing import Literal

from vault.model.approvals import (
    EXPORT_NOTICE,
    GONE_NOTICE,
    TRUST_NOTICE,
    Approval,
    ShownRequest,
    VerifiedSecret,
)
from vault.model.programs import ClientProcess, Program

Source = Literal["claimed", "asked", "observed", "verified", "warning"]
"""`asked` is what the keeper would do, or knows from the vault."""

_MOST_PARENTS = 4
_UNOBSERVED = "unknown: the keeper could not see the process that asked"
_REPLACED = "An agent replaced this secret's value."
_CAVEATS = {"run": TRUST_NOTICE, "export": EXPORT_NOTICE}
_ONCE = {
    "run": ("run", "The command gets the value one time."),
    "use": ("request", "The keeper sends exactly this request, one time. The agent gets the scrubbed reply."),
    "export": ("export", "The file is written one time."),
    "write": ("write", "It is carried out now, in the store that every project reads."),
}
_ONE_READ = ("read", "The agent reads it one time. It then stays in the agent's transcript.")


@dataclass(frozen=True)
class Row:
    label: str
    text: str
    source: Source
    is_block: bool = False
    """Its line breaks are kept."""


def card(request: Approval, secret: VerifiedSecret | None) -> list[Row]:
    """Most important first, and what the asker can make long last, so that it pushes nothing out of view."""
    sent = request.request
    action, _, preview = secret.stub.partition("\n") if secret and request.kind == "write" else ("", "", "")
    rows = [
        *(Row("Warning", notice, "warning") for notice in _warnings(request, secret)),
        Row("To", sent.spelled_origin if sent else request.origin or "", "asked"),
        *_subject(request, secret, action),
        Row("Program", program_name(request.program), "observed"),
        Row("Request", f"{sent.method} {sent.path}" if sent else "", "asked"),
        Row("Header", sent.auth if sent else "", "asked"),
        Row("To file", request.destination or "", "asked"),
        Row("Folder", (request.program.folder or "unknown") if request.program else "", "observed"),
        Row("Agent", request.agent, "claimed"),
        Row("Project", request.project or "no project", "claimed"),
        Row("Command", shlex.join(request.command), "claimed"),
        Row("Reason", request.reason if request.kind != "write" else "", "claimed"),
        Row("Write", request.reason if request.kind == "write" and not secret else "", "asked"),
        Row("Sends", preview, "verified", is_block=True),
        *(_payload(sent) if sent else []),
    ]
    return [row for row in rows if row.text]


def program_name(program: Program | None) -> str:
    if program is None:
        return _UNOBSERVED
    parents = [parent.name for parent in program.parents if parent.pid > 1]
    more = ["…"] if len(parents) > _MOST_PARENTS else []
    return " ← ".join([program.name, *parents[:_MOST_PARENTS], *more])


def client_of(request: Approval) -> ClientProcess | None:
    """The process that a grant for this request could be bound to."""
    return request.program.client if request.program and request.kind != "export" else None


def once(request: Approval) -> tuple[str, str]:
    """What is approved once, as a noun, and what then happens."""
    return _ONCE.get(request.kind, _ONE_READ)


def grant_scope(request: Approval) -> str:
    """What a grant for this request lets an agent do."""
    if sent := request.request:
        methods, header = ", ".join(sent.grant_methods), sent.auth.partition(":")[0]
        return f"send it to {sent.spelled_origin} in {header}, by {methods}, with any path, headers and body"
    scopes = {"run": "get it for this command", "write": "write to the global store"}
    return scopes.get(request.kind, "read it")


def grant_effect(request: Approval) -> str:
    now = "It is carried out now. " * (request.kind == "write")
    return f"{now}A grant lets any agent of this name in this project {grant_scope(request)}, without asking."


def client_effect(client: ClientProcess) -> str:
    """How "while this client runs" narrows a grant."""
    shared = f" {client.name} is no agent: that is every program you run in it." * client.shared
    return f"While it runs: only {client} and what it starts.{shared}"


def _warnings(request: Approval, secret: VerifiedSecret | None) -> list[str]:
    return [
        *([_REPLACED] if secret and secret.replaced_by_agent else []),
        *request.notices,
        _CAVEATS.get(request.kind, ""),
        GONE_NOTICE if request.gone else "",
    ]


def _subject(request: Approval, secret: VerifiedSecret | None, action: str) -> list[Row]:
    if secret is None:
        return [Row("Wants", request.title, "asked")]
    if request.kind == "write":
        target = Row("Memory", request.title if request.memory else "", "asked")
        return [Row("Wants", action, "verified"), Row("Store", secret.store, "verified"), target]
    return [
        Row("Wants", secret.stub, "verified"),
        Row("Kept in", secret.store, "asked" if secret.sealed_in else "verified"),
        Row("Sealed in", secret.sealed_in or "", "verified"),
        Row("Bound to", secret.host or ("no host" if request.kind == "use" else ""), "verified"),
        Row("Stored by", secret.stored_by or "not recorded", "verified"),
    ]


def _payload(sent: ShownRequest) -> list[Row]:
    # A carriage return would otherwise pass for part of a line break.
    body = (sent.body or "").replace("\r", r"\r")
    return [Row("Headers", "\n".join(sent.headers), "asked", True), Row("Body", body, "asked", True)]
