"""The system's keychain, reached through a short-lived helper process. Each call blocks."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import lockleaf_launcher
from vault.errors import Unavailable

BUS_VARIABLE = "DBUS_SESSION_BUS_ADDRESS"
# Long enough for a person to answer the keychain's own prompt, and within an MCP client's patience.
_PATIENCE_SECONDS = 40


@dataclass(frozen=True)
class KeychainItem:
    """Where a key is in the keychain. It names the bus too, since MCP clients strip the environment."""

    backend: str
    account: str
    bus: str

    def read(self) -> str | None:
        return self._ask("read")

    def store(self, value: str) -> None:
        self._ask("store", value=value)

    def erase(self) -> None:
        self._ask("erase")

    def _ask(self, action: str, **more: str) -> str | None:
        return _ask({"action": action, "backend": self.backend, "account": self.account, **more}, self.bus)


def find_backend() -> str:
    """The name of a backend that is fit to hold a key. Raises `Unavailable` if there is none."""
    return str(_ask({"action": "find"}))


def is_available() -> bool:
    try:
        find_backend()
    except Unavailable:
        return False
    return True


def _ask(request: dict[str, str], bus: str = "") -> str | None:
    try:
        done = subprocess.run(
            [sys.executable, "-P", lockleaf_launcher.__file__, lockleaf_launcher.KEYCHAIN_FLAG],
            input=json.dumps(request).encode(),
            env={**({BUS_VARIABLE: bus} if bus else {}), **os.environ},
            capture_output=True,
            start_new_session=True,
            timeout=_PATIENCE_SECONDS,
        )
        reply = json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        raise Unavailable(f"the keychain did not answer within {_PATIENCE_SECONDS} s") from None
    except (OSError, ValueError):
        raise Unavailable("the keychain's helper could not be run") from None
    if "error" in reply:
        raise Unavailable(reply["error"])
    answer: str | None = reply["ok"]
    return answer
