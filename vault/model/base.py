"""Bases for stored data and for what callers send."""

import json
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from vault.errors import Invalid, Limit, VaultError
from vault.model.bulk import count_unpacked, values_in_text

_MOST_MISTAKES_READ = 50_000
_MOST_UNKNOWN_NAMES = 12


class Model(BaseModel):
    # Deferred, because a client uses few of the models and must start quickly.
    model_config = ConfigDict(
        defer_build=True, ser_json_bytes="base64", val_json_bytes="base64", hide_input_in_errors=True
    )


def _is_empty(value: object) -> bool:
    return not value


def omitted_if_empty(default: Any) -> Any:
    """A field that is left out of the JSON while it says nothing, to spare an agent's context."""
    return Field(default=default, exclude_if=_is_empty)


def omitted_if_none() -> Any:
    """Like `omitted_if_empty`, for a field whose 0 or [] does say something."""
    return Field(default=None, exclude_if=lambda value: value is None)


class Request(Model):
    """Arguments as agents really send them: null means absent, and a list or object may come as text."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _read_loosely(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        shapes = _shapes(cls)
        if len(data) > _MOST_UNKNOWN_NAMES and cls.model_config.get("extra") == "forbid":
            # One error for them all: an error for each of very many would exhaust the memory.
            unknown = [name for name, value in data.items() if name not in shapes and value is not None]
            if len(unknown) > _MOST_UNKNOWN_NAMES:
                raise ValueError(f"{len(unknown):,} names are not known, such as {str(unknown[0])[:40]}")
        return {
            name: _from_text(value, shapes.get(name)) if isinstance(value, str) else value
            for name, value in data.items()
            if value is not None
        }

    @classmethod
    def parse(cls, arguments: object) -> Self:
        counting = values_in_text.set(0)
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            raise refusal_of(error) from None
        finally:
            values_in_text.reset(counting)


Shape = Literal["list", "object"]


@cache
def _shapes(model: type[BaseModel]) -> Mapping[str, Shape | None]:
    return {field.alias or name: _shape(field.annotation) for name, field in model.model_fields.items()}


def _shape(annotation: Any) -> Shape | None:
    origin = get_origin(annotation)
    if origin is Annotated:
        return _shape(get_args(annotation)[0])
    if origin in (Union, UnionType):
        shapes = {_shape(member) for member in get_args(annotation) if member is not type(None)}
        return shapes.pop() if len(shapes) == 1 else None
    if origin is list:
        return "list"
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return "object" if origin is dict or is_model else None


def _from_text(text: str, shape: Shape | None) -> Any:
    if shape is None:
        return text
    is_json = text.lstrip().startswith(("[", "{"))
    count_unpacked(text, is_json=is_json)
    if is_json:
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            return text
        return [value] if shape == "list" and isinstance(value, dict) else value
    return [part.strip() for part in text.split(",") if part.strip()] if shape == "list" else text


def refusal_of(error: ValidationError) -> VaultError:
    """Names each field at fault, and never quotes its value."""
    if error.error_count() > _MOST_MISTAKES_READ:
        return Limit(f"this has over {_MOST_MISTAKES_READ:,} mistakes; send a small part of it to see which")
    problems = error.errors(include_input=False, include_url=False)
    message = "; ".join(describe_problem(problem) for problem in problems[:5])
    if len(problems) > 5:
        message += f"; and {len(problems) - 5} more"
    past_limit = any(problem["type"] in ("limit", "too_long", "recursion_loop") for problem in problems)
    return Limit(message) if past_limit else Invalid(message)


def describe_problem(problem: ErrorDetails) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:40]}" for step in problem["loc"][:8])
    place = "".join(steps).lstrip(".")
    wording = {
        "extra_forbidden": "is not a known name; check its spelling",
        "missing": "is required",
        "model_type": "must be an object",
    }
    what = wording.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
    return f"{place}: {what}" if place else what
