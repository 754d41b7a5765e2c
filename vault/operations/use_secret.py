"""An HTTP request that the keeper makes with a secret."""

import json
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Name
from vault.operations.base import Operation


def _as_text(body: Any) -> Any:
    """Models send a JSON body as an object, whatever the schema says."""
    return json.dumps(body, ensure_ascii=False) if isinstance(body, dict | list) else body


class UseSecretRequest(Request):
    id: Annotated[Id, Field(description="The secret's id or name.")]
    url: Annotated[str, Field(description="https, or http to localhost.")]
    method: str = "GET"
    headers: Annotated[dict[str, str], Field(description="Other headers, by name.")] = {}
    body: Annotated[str | None, BeforeValidator(_as_text)] = None
    auth: Annotated[
        str,
        Field(description="The header for the value. Or as X-Api-Key: {secret}, or with Basic USER:{secret}"),
    ] = "Authorization: Bearer {secret}"
    reason: Annotated[Name, Field(description="Why. The person reads this.")] = "to call an API"
    # With the request's own time limit, this ends within the minute that MCP clients give a call.
    wait_seconds: Annotated[float, Field(ge=0, le=3600)] = 35


class ServerReply(Model):
    status: int
    headers: dict[str, str]
    body: str
    truncated: bool
    note: str | None = omitted_if_empty(None)
    """What is left out, and why."""


USE_SECRET = Operation("use_secret", UseSecretRequest, ServerReply, stepwise=True, acts_outside=True)
