"""Following the keeper's events."""

import os
import select
import signal
import stat
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import click

from app.cli import layout, streams
from app.cli.child_process import handling
from app.cli.lines import print_line
from app.cli.options import command
from app.cli.session import Session
from app.client.channel import KeeperGone
from vault.model.events import PRESENCE, Event, EventType


@command(example="lockleaf events\nlockleaf events --type APPROVAL_REQUESTED --json")
@click.option("--type", "names", metavar="TYPE", multiple=True, help="Only these; may be repeated.")
def events(session: Session, names: tuple[str, ...]) -> None:
    """Follow what happens in the vault, one event a line.

    It covers what an agent here may read; with --passphrase-file, everything. With --json, each line is
    a JSON object. It ends on Ctrl-C, or when the vault is locked.
    """
    wanted = _types(names)
    client = session.client
    stream = client.events(presence=bool(names and wanted & PRESENCE))
    reader_left = threading.Event()

    def hang_up() -> None:
        reader_left.set()
        client.close()

    _when_stdout_closes(hang_up)
    with suppress(KeyboardInterrupt), handling([signal.SIGTERM], signal.default_int_handler):
        streams.tell("Following events. Press Ctrl-C to stop.")
        try:
            for event in stream:
                if event.type in wanted:
                    print_line(session.as_json, event, _describe(event))
        except BrokenPipeError:
            streams.abandon_stdout()
        except KeeperGone:
            if not reader_left.is_set():
                streams.tell("The vault was locked, or its keeper stopped.")


def _types(names: tuple[str, ...]) -> set[EventType]:
    spellings = [part.strip().upper().replace("-", "_") for name in names for part in name.split(",")]
    try:
        return {*map(EventType, spellings or EventType), EventType.EVENTS_DROPPED}
    except ValueError:
        raise click.BadParameter(f"use one of {', '.join(EventType)}.", param_hint="--type") from None


def _describe(event: Event) -> str:
    when = event.at.astimezone().strftime("%Y-%m-%d %H:%M:%S")
    parts = (when, event.type, event.agent, event.memory, event.details)
    return "  ".join(layout.one_line(part) for part in parts if part)


def _when_stdout_closes(action: Callable[[], None]) -> None:
    """Otherwise `lockleaf events | head -1` would last until a second event came."""
    if stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode):
        watcher = select.poll()
        watcher.register(sys.stdout, select.POLLERR)

        def watch() -> None:
            watcher.poll()
            action()

        threading.Thread(target=watch, daemon=True).start()
