"""What the SDK's own stdio transport gets wrong. When all of these fail, `app.mcp.stdio` can go."""

import json
import subprocess
import sys

import pytest

from vault import limits

SERVER = """
import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

async def call(context, params):
    text = params.arguments["text"]
    if text == "slow":
        await anyio.sleep(5)
    return types.CallToolResult(content=[types.TextContent(text=f"{len(text)} {text[:4]}")])

async def main():
    server = Server("echo", on_call_tool=call)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(main)
"""
HELLO = (
    b'{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",'
    b'"capabilities":{},"clientInfo":{"name":"test","version":"1"}}}\n'
    b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n'
)
CALL = b'{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"echo","arguments":{"text":"%s"}}}\n'
LONG, NOT_UTF8, SLOW = 1, 2, 3


@pytest.fixture(scope="module")
def replies():
    with subprocess.Popen(
        [sys.executable, "-c", SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as sdk:
        sdk.stdin.write(HELLO + CALL % (SLOW, b"slow") + b'{"jsonrpc":"2.0","id":4,"method":\n')
        sdk.stdin.write(CALL % (LONG, b"x" * (limits.REQUEST_BYTES + 1)) + CALL % (NOT_UTF8, b"caf\xe9"))
        sdk.stdin.flush()
        by_id = {}
        while not {LONG, NOT_UTF8} <= by_id.keys():
            reply = json.loads(sdk.stdout.readline())
            by_id[reply.get("id")] = reply
        sdk.stdin.close()
        return by_id | {reply.get("id"): reply for reply in map(json.loads, sdk.stdout)}


def test_it_reads_a_line_of_any_length(replies):
    assert replies[LONG]["result"]["content"][0]["text"] == f"{limits.REQUEST_BYTES + 1} xxxx"


def test_it_alters_bytes_that_are_not_utf8(replies):
    assert replies[NOT_UTF8]["result"]["content"][0]["text"] == "4 caf\ufffd"


def test_it_leaves_broken_json_unanswered(replies):
    assert not replies.keys() & {4, None}


def test_it_drops_a_call_in_progress_when_stdin_closes(replies):
    assert "result" not in replies.get(SLOW, {})
