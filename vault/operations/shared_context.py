"""Versioned values that agents hand to one another."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from vault.model.base import Model, omitted_if_empty
from vault.model.fields import Id, Name, check_json_value
from vault.model.times import Duration
from vault.model.vocabulary import Level, Location
from vault.operations.base import Operation, Scoped

_NULL = object()

Namespace = Annotated[Id, Field(description="Groups keys, as by task; without it, default (list: all).")]
# Clients demand one type for each argument. Every other JSON value is taken too.
JsonValue = Annotated[
    Any,
    BeforeValidator(lambda value: None if value is _NULL else value),
    AfterValidator(check_json_value),
    WithJsonSchema({"type": "string", "description": "Text, or any other JSON value."}),
]


class OneKey(Scoped):
    namespace: Namespace = "default"
    key: Annotated[Id, Field(description="The value's name.")]


class SetRequest(OneKey):
    value: JsonValue
    expected_version: Annotated[
        int | None, Field(ge=0, description="The version that you read; 0 if the key must be new.")
    ] = None
    level: Level | None = None
    ttl: Annotated[Duration | None, Field(description="Delete it after this long: 30s, 12h, 7d.")] = None
    session: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _keep_null(cls, data: Any) -> Any:
        """Any other argument is absent when null."""
        is_null = isinstance(data, dict) and "value" in data and data["value"] is None
        return data | {"value": _NULL} if is_null else data


class Paged(Scoped):
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    cursor: Annotated[int, Field(ge=0, description="A reply's next_cursor.")] = 0


class ListRequest(Paged):
    namespace: Namespace | None = None


class HistoryRequest(OneKey, Paged):
    pass


class SharedValue(Model):
    id: str
    namespace: str
    key: str
    value: Any
    version: int
    level: Level
    sealed: bool
    agent: str
    session: str | None = omitted_if_empty(None)
    at: datetime
    expires_at: datetime | None
    location: Location
    context: str
    warnings: list[str] = omitted_if_empty([])


class Page(Model):
    withheld: int
    next_cursor: int | None


class Entries(Page):
    entries: list[SharedValue]


class History(Page):
    history: list[SharedValue]


GET = Operation("context.get", OneKey, SharedValue)
SET = Operation("context.set", SetRequest, SharedValue, stepwise=True)
LIST = Operation("context.list", ListRequest, Entries)
HISTORY = Operation("context.history", HistoryRequest, History)
