"""A bare MCP client, so that every server is timed with the same few microseconds of overhead."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self


class StdioServer:
    def __init__(self, command: Sequence[str], env: Mapping[str, str], cwd: Path) -> None:
        self._process = subprocess.Popen(
            command,
            env=env,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._requests = 0
        client = {"name": "bench", "version": "1"}
        self._request(
            "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        )
        self._send({"method": "notifications/initialized"})

    def tools(self) -> Any:
        return self._request("tools/list", {})["tools"]

    def call(self, tool: str, **arguments: Any) -> Any:
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise RuntimeError(f"{tool} failed: {result['content'][0]['text']}")
        return json.loads(result["content"][0]["text"])

    def refusal(self, tool: str, **arguments: Any) -> str:
        """The text of a call that is meant to fail."""
        return str(self._request("tools/call", {"name": tool, "arguments": arguments})["content"][0]["text"])

    def _request(self, method: str, parameters: dict[str, Any]) -> Any:
        assert self._process.stdout
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": parameters})
        for line in self._process.stdout:
            if (message := json.loads(line)).get("id") == self._requests:
                return message["result"]
        raise RuntimeError(f"the server ended before it answered {method}")

    def _send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
