"""Lines of JSON-RPC. A line that can't be used gets an answer, which never quotes it."""

import json
import re
from dataclasses import dataclass

from mcp import types
from pydantic_core import from_json

from app.client.wire import too_large
from app.mcp.pipes import EDGE_BYTES, Line, Oversize
from app.mcp.roots import normalize_root_uris
from vault import limits
from vault.errors import Invalid, Limit, VaultError
from vault.model.bulk import check_bulk

_ID = rb'"id"\s*:\s*(0|-?[1-9]\d{0,17}|"[ !#-\[\]-~]*")\s*'


@dataclass(frozen=True)
class Refusal:
    answer: types.JSONRPCResponse | types.JSONRPCError


def decode(line: Line) -> types.JSONRPCMessage | Refusal:
    if isinstance(line, Oversize):
        return _refuse(line.edges, types.INVALID_REQUEST, too_large(limits.REQUEST_BYTES))
    try:
        check_bulk(line)
        data = from_json(line, cache_strings="keys")
    except Limit as too_many:
        return _refuse(line, types.INVALID_REQUEST, too_many)
    except ValueError:
        problem = Invalid("a message must be one line of JSON in UTF-8, with modest nesting")
        return _refuse(line, types.PARSE_ERROR, problem)
    normalize_root_uris(data)
    try:
        message = types.jsonrpc_message_adapter.validate_python(data, by_name=False)
    except ValueError:
        message = None
    # A request with an unusable id would pass for a notification, and go unanswered.
    if message is None or (isinstance(message, types.JSONRPCNotification) and data.get("id") is not None):
        return _refuse(line, types.INVALID_REQUEST, Invalid("a message must be one JSON-RPC 2.0 object"))
    return message


def _refuse(line: bytes, code: int, error: VaultError) -> Refusal:
    """Clients put the id before or after the parameters, so it can be found without reading those."""
    head = line[:EDGE_BYTES].partition(b'"params"')[0]
    found = re.search(_ID + rb"[,}]", head) or re.search(
        _ID + rb'(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?}\s*$', line[-EDGE_BYTES:]
    )
    is_response = re.search(rb'"(?:result|error)"\s*:', head)
    request_id = json.loads(found[1]) if found and not is_response else None
    if request_id is not None and b'"tools/call"' in head:
        result = types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        fields = result.model_dump(mode="json", by_alias=True, exclude_none=True)
        return Refusal(types.JSONRPCResponse(jsonrpc="2.0", id=request_id, result=fields))
    failure = types.ErrorData(code=code, message=str(error))
    return Refusal(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=failure))
