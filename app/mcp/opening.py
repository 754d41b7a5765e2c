"""Answers a client's handshake and `tools/list` while the SDK loads, as the SDK would.

Only plainly valid messages are answered. From the first other request on, everything waits for the SDK.
"""

import json
from typing import Any

from app.mcp.listing import Listing
from app.mcp.quirks import listed_for

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
MODERN_VERSION = "2026-07-28"
"""It has no handshake: each request says who asks."""
REPLAYED_ID = "lockleaf:opening"
"""The SDK gets the first request too, to set up the session. Its answer, which has this id, is dropped."""

_META = "io.modelcontextprotocol/"
_LONGEST_LINE = 16 * 1024
_MOST_BRACKETS = 100


class Opening:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._version: str | None = None
        self._is_over = False
        self._tools = listing.tools

    def take(self, line: bytes) -> tuple[bytes | None, bytes | None]:
        """The line for the client, and the one for the SDK."""
        message = None if self._is_over else _plain_message(line)
        if message and "id" not in message and message["method"] == "notifications/initialized":
            return None, line
        is_first = self._version is None
        if not message or type(message.get("id")) not in (int, str) or not (result := self._result(message)):
            self._is_over = True
            return None, line
        answer = _line({"jsonrpc": "2.0", "id": message["id"], "result": result})
        return answer, _line({**message, "id": REPLAYED_ID}) if is_first else None

    def _result(self, request: dict[str, Any]) -> dict[str, Any] | None:
        method, params, listing = request["method"], request.get("params", {}), self._listing
        about = {"capabilities": listing.capabilities, "instructions": listing.instructions}
        if method == "initialize" and self._version is None and _is_handshake(params):
            self._version = params["protocolVersion"]
            self._tools = listed_for(params["clientInfo"]["name"], listing.tools)
            return {**about, "protocolVersion": self._version, "serverInfo": listing.server}
        if self._version in HANDSHAKE_VERSIONS:
            return {"tools": self._tools} if method == "tools/list" and _asks_nothing(params) else None
        if method not in ("server/discover", "tools/list") or not _is_envelope(params):
            return None
        self._version = MODERN_VERSION
        about["supportedVersions"] = [MODERN_VERSION]
        tools = listed_for(params["_meta"][f"{_META}clientInfo"]["name"], listing.tools)
        return {
            **({"tools": tools} if method == "tools/list" else about),
            "cacheScope": "private",
            "resultType": "complete",
            "ttlMs": 0,
            "_meta": {f"{_META}serverInfo": listing.server},
        }


def _line(message: object) -> bytes:
    return json.dumps(message, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode() + b"\n"


def _plain_message(line: bytes) -> dict[str, Any] | None:
    if len(line) > _LONGEST_LINE or line.count(b"{") + line.count(b"[") > _MOST_BRACKETS:
        return None
    try:
        message = json.loads(line.decode())
        _line(message)
    except ValueError:
        return None
    is_plain = (
        isinstance(message, dict)
        and message.keys() - {"id", "params"} == {"jsonrpc", "method"}
        and message["jsonrpc"] == "2.0"
        and isinstance(message.get("params", {}), dict)
    )
    return message if is_plain else None


def _is_handshake(params: dict[str, Any]) -> bool:
    rest = dict(params)
    return (
        rest.pop("protocolVersion", None) in HANDSHAKE_VERSIONS
        and _is_client(rest.pop("clientInfo", None), rest.pop("capabilities", None))
        and _asks_nothing(rest)
    )


def _is_envelope(params: dict[str, Any]) -> bool:
    if not isinstance(params.get("_meta"), dict):
        return False
    meta = dict(params["_meta"])
    return (
        meta.pop(f"{_META}protocolVersion", None) == MODERN_VERSION
        and _is_client(meta.pop(f"{_META}clientInfo", None), meta.pop(f"{_META}clientCapabilities", None))
        and _asks_nothing({**params, "_meta": meta})
    )


def _asks_nothing(params: dict[str, Any]) -> bool:
    """Some clients put a progress token on every request."""
    meta = params.get("_meta", {})
    return params.keys() <= {"_meta"} and _holds_only(meta, int, str) and meta.keys() <= {"progressToken"}


def _is_client(about: Any, capabilities: Any) -> bool:
    return (
        _holds_only(about, str)
        and about.keys() >= {"name", "version"}
        and "icons" not in about
        and _holds_only(capabilities, dict)
        and all(_is_capability(name, value) for name, value in capabilities.items())
    )


def _is_capability(name: str, value: dict[str, Any]) -> bool:
    if name == "roots":
        return _holds_only(value, bool)
    if name == "tasks":
        return _holds_only(value, dict) and all(_is_capability(name, inner) for inner in value.values())
    return _holds_only(value, dict)


def _holds_only(value: Any, *kinds: type) -> bool:
    return isinstance(value, dict) and all(type(inner) in kinds for inner in value.values())
