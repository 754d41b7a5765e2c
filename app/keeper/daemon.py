"""The keeper's process. It reads the everyday key from stdin, and says on stdout whether it started."""

import ctypes
import gc
import json
import logging
import os
import platform
import signal
import sys
import time
from logging.handlers import RotatingFileHandler
from typing import TYPE_CHECKING

from app.admin.control import is_unlocked
from app.admin.hardening import forbid_core_dumps, forbid_debuggers
from app.admin.notifications import announce_events
from vault.background import describe_failure, log
from vault.clock import system_clock
from vault.crypto.keys import KEY_BYTES, EverydayKey
from vault.errors import Conflict, VaultError
from vault.files import make_private_folder
from vault.home import Home

if TYPE_CHECKING:
    from app.keeper.server import Keeper

_WAIT_FOR_RIVAL_SECONDS = 60
_OBJECTS_BETWEEN_COLLECTIONS = 30_000
_LOG_BYTES = 256 * 1024
# mallopt's M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX.
_MALLOC_SETTINGS = {-1: 8 * 2**20, -3: 2 * 2**20, -8: 1}


def main() -> None:
    try:
        keeper = _start()
    except Exception as error:
        code = error.code if isinstance(error, VaultError) else VaultError.code
        _report({"error": {"code": code, "message": describe_failure(error)}})
        sys.exit(1)
    _report({})
    if keeper is None:
        return
    # What is loaded by now stays, and a collection that walked it would stop every caller.
    gc.freeze()
    signal.signal(signal.SIGTERM, lambda *_: keeper.stop())
    try:
        keeper.serve()
    except Exception as error:
        log.error("stopped: %s", describe_failure(error))
    # The vault is closed, and the keys should leave memory now, not after every library's clean-up.
    os._exit(0)


def _start() -> "Keeper | None":
    """Opens the vault. None if another keeper got there first."""
    forbid_core_dumps()
    forbid_debuggers()
    key = EverydayKey(sys.stdin.buffer.read(KEY_BYTES))
    home = Home.from_environment()
    os.umask(0o077)
    _log_to_file(home)
    _tune_process()
    from app.keeper.server import Keeper
    from vault.indexes.embedding.embedder import load_embedder

    deadline = time.monotonic() + _WAIT_FOR_RIVAL_SECONDS
    while True:
        try:
            keeper = Keeper(home, key, system_clock, load_embedder)
        except Conflict:
            # The other one is starting, and will answer; or it is stopping, and will let go.
            if is_unlocked(home):
                return None
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)
        else:
            announce_events(home, keeper.engine.services.events, system_clock)
            return keeper


def _log_to_file(home: Home) -> None:
    make_private_folder(home.run)
    handler = RotatingFileHandler(home.keeper_log, maxBytes=_LOG_BYTES, backupCount=1, delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)


def _tune_process() -> None:
    # The arrays are small, and a pool of spinning threads would only take the callers' cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Only the saved settings of a bucket count, and the environment is safe to change only before threads.
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    # Each SQL step gives up the interpreter; by default a caller would wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    # By default the cycle collector walks a big call's objects again and again, and stops every caller.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # By default each thread's heap would keep the room of the largest arrays that it ever held.
    if platform.libc_ver()[0] == "glibc":
        for setting, value in _MALLOC_SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)


def _report(outcome: dict[str, object]) -> None:
    """Tells the starter, then lets go of its pipe and its folder, which may be on a disk to be ejected."""
    print(json.dumps(outcome), flush=True)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, sys.stdin.fileno())
    os.dup2(nowhere, sys.stdout.fileno())
    os.chdir("/")
