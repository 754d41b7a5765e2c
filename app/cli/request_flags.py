"""A command's flags, taken from its operation's request, so that the two can't drift apart."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

import click

from app.cli.streams import text_or_stdin
from vault.errors import Invalid
from vault.model.base import Request

Function = TypeVar("Function", bound=Callable[..., None])
Schema = Mapping[str, Any]

_METAVARS = {"array": "A,B", "object": "JSON", "integer": "N", "number": "N"}


class _List(Request):
    values: list[Any]


def request_flags(request: type[Request], *, skip: Collection[str] = ()) -> Callable[[Function], Function]:
    """One option for each field not in `skip`. Pass what the command receives to `request.parse`.

    If the request has a field named `session`, the command's own first parameter must be positional-only.
    """
    schema = request.model_json_schema()

    def declare(function: Function) -> Function:
        for name, field in reversed(schema["properties"].items()):
            if name not in skip:
                function = _option(name, field, schema.get("$defs", {}))(function)
        return function

    return declare


def _option(name: str, field: Schema, definitions: Schema) -> Callable[[Function], Function]:
    field = _resolved(field, definitions)
    flag = "--" + name.replace("_", "-")
    kind = field.get("type", "")
    about = field.get("description", "")
    if field.get("default") not in (None, False, [], {}):
        about = f"{about}  [default: {field['default']}]".strip()
    if kind == "boolean":
        return click.option(f"{flag}/--no-{flag[2:]}", name, default=None, help=about)
    item = _resolved(field["items"], definitions) if kind == "array" else field
    is_json = item.get("type") == "object"
    metavar = "|".join(map(str, item.get("enum", []))) or _METAVARS.get("object" if is_json else kind, "TEXT")

    def read(ctx: click.Context, param: click.Parameter, given: Any) -> Any:
        texts = given if kind == "array" else [] if given is None else [given]
        texts = [text_or_stdin(text) if is_json else text for text in texts]
        if not texts:
            return None
        return [value for text in texts for value in _values(name, text)] if kind == "array" else texts[0]

    flags = [flag, flag[:-1]] if kind == "array" and flag.endswith("s") and not is_json else [flag]
    return click.option(*flags, name, multiple=kind == "array", metavar=metavar, callback=read, help=about)


def _resolved(field: Schema, definitions: Schema) -> Schema:
    """The field's own type, from behind a reference or an optional."""
    inner = next((member for member in field.get("anyOf", []) if member.get("type") != "null"), field)
    if "$ref" in inner:
        inner = {**definitions[inner["$ref"].rpartition("/")[2]], "description": ""}
    return {**inner, **field}


def _values(name: str, text: str) -> list[Any]:
    try:
        return _List.parse({"values": text}).values
    except Invalid:
        raise Invalid(f"{name}: is not valid JSON; give a JSON list, or values with commas between") from None
