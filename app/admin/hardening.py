"""Keeps a process's memory off the disk and away from other processes, as far as the system allows."""

import ctypes
import resource
import sys

_PR_SET_DUMPABLE = 4
_PT_DENY_ATTACH = 31


def forbid_core_dumps() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def forbid_debuggers() -> None:
    """Stops debuggers attaching. On Linux that stops crash reporters too, which ignore the core limit."""
    libc = ctypes.CDLL(None, use_errno=True)
    if sys.platform == "darwin":
        failed = libc.ptrace(_PT_DENY_ATTACH, 0, 0, 0)
    else:
        failed = libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    if failed:
        raise OSError(ctypes.get_errno(), "cannot shield the keeper's memory")
