"""Deciding requests with an approver program, in place of a person."""

import signal
import time
from contextlib import suppress

import click

from app.cli import layout, streams
from app.cli.approver import Approver, ApproverDecision
from app.cli.child_process import handling, runnable
from app.cli.lines import print_line
from app.cli.options import command
from app.cli.session import Session
from app.client.reviewer import Reviewer
from vault.errors import Locked
from vault.model.events import EventType
from vault.model.times import parse_duration

_RECONNECT_SECONDS = 0.5
_LONGEST_TIMEOUT = 1800


@command(
    example="lockleaf approvals serve --timeout 10s -- ./decide.sh",
    context_settings={"allow_interspersed_args": False},
)
@click.option("--timeout", metavar="DURATION", default="30s", show_default=True, help="Then it is a no.")
@click.argument("words", metavar="-- CMD...", nargs=-1, required=True)
def serve(session: Session, timeout: str, words: tuple[str, ...]) -> None:
    """Let a program decide each request, until you stop it.

    CMD gets the request as JSON on standard input, and never the secret. Exit status 0 approves once;
    anything else denies. Each decision is printed on a line.
    """
    seconds = _seconds(timeout)
    arguments = runnable(words)
    session.reviewer.close()
    stop_signals = (signal.SIGTERM, signal.SIGHUP)
    with suppress(KeyboardInterrupt), handling(stop_signals, signal.default_int_handler):
        is_connected = True
        while True:
            try:
                with _connect(session) as listener, _connect(session) as reviewer:
                    is_connected = True
                    with Approver(
                        reviewer, arguments, seconds, lambda made: _print(session, made)
                    ) as approver:
                        _attend(listener, approver)
            except Locked:
                if is_connected:
                    streams.tell(
                        "The vault was locked, or its keeper stopped. Waiting for it to be unlocked."
                    )
                is_connected = False
                time.sleep(_RECONNECT_SECONDS)


def _attend(listener: Reviewer, approver: Approver) -> None:
    # Subscribed first, so that no request falls between the list and the stream.
    events = listener.events()
    streams.tell("Deciding requests. Press Ctrl-C to stop.")
    approver.decide_waiting()
    for event in events:
        if event.type in (EventType.APPROVAL_REQUESTED, EventType.EVENTS_DROPPED):
            approver.decide_waiting()


def _connect(session: Session) -> Reviewer:
    return Reviewer(session.home, session.identity, session.keyring.reviewer)


def _seconds(timeout: str) -> float:
    try:
        seconds = parse_duration(timeout + "s" if timeout[-1:].isdigit() else timeout).total_seconds()
    except ValueError as error:
        raise click.BadParameter(f"{error}.", param_hint="--timeout") from None
    if seconds > _LONGEST_TIMEOUT:
        raise click.BadParameter("give at most 30m; no request waits longer.", param_hint="--timeout")
    return seconds


def _print(session: Session, made: ApproverDecision) -> None:
    words = (made.decision, made.id, made.kind, made.agent, made.memory or "-", made.cause)
    try:
        print_line(session.as_json, made, "  ".join(map(layout.one_line, words)))
    except BrokenPipeError:
        # The audit log has every decision, so the approver goes on without a reader.
        streams.abandon_stdout()
