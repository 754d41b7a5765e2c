"""Desktop notifications. Each is a fixed sentence: no memory, name or reason ever reaches the desktop."""

import os
import platform
import shutil
import subprocess
import threading
from enum import StrEnum
from pathlib import Path

from vault.background import describe_failure, log
from vault.clock import Clock, system_clock
from vault.home import Home
from vault.model.event_bus import EventBus
from vault.model.events import EventType

SWITCH = "LOCKLEAF_NOTIFY"
QUIET_SECONDS = 30

_OFF = {"0", "off", "no", "false", "never"}
_TITLE = "Lockleaf"
_PATIENCE_SECONDS = 20
_BALLOON = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; "
    "$n = New-Object System.Windows.Forms.NotifyIcon; "
    "$n.Icon = [System.Drawing.SystemIcons]::Information; $n.Visible = $true; "
    "$n.ShowBalloonTip(8000, '{title}', '{text}', 'Info'); Start-Sleep 8; $n.Dispose()"
)


class Notice(StrEnum):
    """The texts. They are pasted into AppleScript and PowerShell, so they hold no quotation mark."""

    REQUEST = "An agent is waiting for your approval. Run lockleaf approvals approve to answer."
    LOCKED = "An agent needs its memory, but the vault is locked. Run lockleaf unlock."
    CAPTURE_STOPPED = "Sessions are no longer being captured. Run lockleaf capture status."
    LEAKS = "Credentials lie in the plaintext transcripts of your coding clients. Run lockleaf leaks."


_ANNOUNCED = {
    EventType.APPROVAL_REQUESTED: Notice.REQUEST,
    EventType.CAPTURE_STOPPED: Notice.CAPTURE_STOPPED,
    EventType.LEAKS_FOUND: Notice.LEAKS,
}


def notify(home: Home, notice: Notice, clock: Clock = system_clock) -> bool:
    """Shows a notification, and says whether it did. It never waits or raises, in any process."""
    if os.environ.get(SWITCH, "").strip().lower() in _OFF or not (command := _command_for(notice)):
        return False
    try:
        if not _is_due(home, notice, clock().timestamp()):
            return False
        nowhere = subprocess.DEVNULL
        process = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
    except OSError as error:
        log.warning("no desktop notification: %s", describe_failure(error))
        return False
    threading.Thread(target=_reap, args=(process,), name="notification", daemon=True).start()
    return True


def announce_events(home: Home, events: EventBus, clock: Clock) -> None:
    """Notifies of new requests and of capture's news, from a thread that lasts as long as the process."""
    listening = threading.Event()

    def listen() -> None:
        with events.subscribe(lambda event: event.type in _ANNOUNCED) as heard:
            listening.set()
            while True:
                for kind in {event.type for event in heard.take(3600)} & _ANNOUNCED.keys():
                    notify(home, _ANNOUNCED[kind], clock)

    threading.Thread(target=listen, name="notifications", daemon=True).start()
    listening.wait()


def end_locked_period(home: Home) -> None:
    """Lets the next lock be announced: a locked vault is announced once until it is unlocked."""
    _stamp(home, Notice.LOCKED).unlink(missing_ok=True)


def _stamp(home: Home, notice: Notice) -> Path:
    return home.run / f"notified-{notice.name.lower()}"


def _command_for(notice: Notice) -> list[str] | None:
    commands = [["notify-send", f"--app-name={_TITLE}", _TITLE, notice.value]]
    if platform.system() == "Darwin":
        commands.insert(0, ["osascript", "-e", f'display notification "{notice}" with title "{_TITLE}"'])
    elif "microsoft" in platform.release().lower():
        # WSL often has notify-send, but nothing that listens to it.
        script = _BALLOON.format(title=_TITLE, text=notice)
        commands.insert(0, ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", script])
    return next(([path, *rest] for name, *rest in commands if (path := shutil.which(name))), None)


def _is_due(home: Home, notice: Notice, now: float) -> bool:
    """Rate limit, kept in a file so that ten agents at a locked vault make one notification."""
    stamp = _stamp(home, notice)
    if stamp.exists() and abs(now - stamp.stat().st_mtime) < QUIET_SECONDS:
        return False
    home.run.mkdir(mode=0o700, exist_ok=True)
    try:
        stamp.touch(mode=0o600, exist_ok=notice is not Notice.LOCKED)
    except FileExistsError:
        return False
    os.utime(stamp, (now, now))
    return True


def _reap(process: "subprocess.Popen[bytes]") -> None:
    try:
        process.wait(_PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
    if process.wait():
        log.warning("no desktop notification: the notifier ended with status %d", process.returncode)
