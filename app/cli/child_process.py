"""Running a user's command: never through a shell, and with its arguments as the bytes they came as."""

import os
import select
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from vault.errors import Invalid
from vault.text.masker import Masker

Sink = Callable[[bytes], object]

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
_POLL_SECONDS = 0.2


def runnable(words: Sequence[str]) -> list[bytes]:
    arguments = [word.encode(errors="surrogateescape") for word in words]
    if not shutil.which(arguments[0]):
        raise Invalid(
            "the command was not found, or is not executable. Give a program and its arguments "
            "after `--`; for a line of shell, use `-- sh -c 'LINE'`"
        )
    return arguments


@contextmanager
def handling(signals: Sequence[int], handler: Callable[[int, Any], object]) -> Iterator[None]:
    """Handles the signals for a block. One that is being ignored, as under nohup, stays ignored."""
    wanted = [number for number in signals if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in wanted}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


def run_masked(arguments: list[bytes], values: Mapping[str, str], stdout: Sink, stderr: Sink) -> int:
    """Runs a command with secrets masked in its output. Returns its exit status as a shell would."""
    environment = {**os.environb, **{name.encode(): value.encode() for name, value in values.items()}}
    children: list[subprocess.Popen[bytes]] = []
    signals: list[int] = []

    def forward(number: int, _: Any) -> None:
        signals.append(number)
        # A terminal sends these to the child itself, and many programs take a second one as "abort".
        if children and not (number in _FROM_KEYBOARD and _is_in_foreground()):
            children[0].send_signal(number)

    with (
        handling(_FORWARDED, forward),
        subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child,
    ):
        early = list(signals)
        children.append(child)
        for number in early:
            child.send_signal(number)
        pipes = {child.stdout: (Masker(values), stdout), child.stderr: (Masker(values), stderr)}
        # What the child left running may keep the pipes open; a signal ends the wait for that.
        _relay(pipes, lambda: bool(signals) and child.poll() is not None)
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


def _relay(pipes: dict[Any, tuple[Masker, Sink]], should_stop: Callable[[], bool]) -> None:
    is_last_round = False
    while pipes and not is_last_round:
        is_last_round = should_stop()
        for pipe in select.select(list(pipes), [], [], _POLL_SECONDS)[0]:
            masker, sink = pipes[pipe]
            data = os.read(pipe.fileno(), 1 << 20)
            try:
                sink(masker.feed(data))
            except BrokenPipeError:
                # Closing our end passes the news on to the child.
                data = b""
            if not data:
                del pipes[pipe]
                pipe.close()


def _is_in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
