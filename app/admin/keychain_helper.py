"""The one process that loads `keyring`. It answers one JSON request from stdin, and ends.

A backend may print, prompt or hang. Here that can't garble an MCP stream or hold up a lock.
"""

import json
import os
import sys
from typing import Any

import keyring
from keyring.backend import KeyringBackend
from keyring.backends.chainer import ChainerBackend
from keyring.core import load_keyring, recommended

from app.admin.hardening import forbid_core_dumps

SERVICE = "lockleaf"
_UNSAFE_MODULES = ("keyrings.alt", "keyring.backends.null", "keyring.backends.fail")


class _Refusal(Exception):
    """Unlike a backend's own errors, its message never holds the key."""


def main() -> None:
    forbid_core_dumps()
    request = json.load(sys.stdin)
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)
        try:
            reply = {"ok": _answer(request)}
        except _Refusal as refusal:
            reply = {"error": str(refusal)}
        except Exception as error:
            reply = {"error": f"the keychain is locked, out of reach or failing ({type(error).__name__})"}
        json.dump(reply, replies)


def _answer(request: dict[str, Any]) -> str | None:
    backend = _safe(load_keyring(request["backend"]) if "backend" in request else keyring.get_keyring())
    match request["action"]:
        case "find":
            return _name(type(backend))
        case "read":
            return backend.get_password(SERVICE, request["account"])
        case "store":
            backend.set_password(SERVICE, request["account"], request["value"])
            if backend.get_password(SERVICE, request["account"]) != request["value"]:
                raise _Refusal("the keychain did not keep what it was given")
        case "erase" if backend.get_password(SERVICE, request["account"]) is not None:
            backend.delete_password(SERVICE, request["account"])
    return None


def _safe(backend: KeyringBackend) -> KeyringBackend:
    """One member of a chain, since the chain itself would fall through to whatever comes next."""
    members: list[KeyringBackend] = backend.backends if isinstance(backend, ChainerBackend) else [backend]
    for member in members:
        if recommended(member) and not any(map(_is_unsafe, type(member).__mro__)):
            return member
    names = ", ".join(_name(type(member)) for member in members or [backend])
    raise _Refusal(f"there is no safe keychain here: {names} would keep a key in plaintext, or not at all")


def _is_unsafe(kind: type) -> bool:
    return kind.__module__.startswith(_UNSAFE_MODULES) or "plaintext" in _name(kind).lower()


def _name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"
