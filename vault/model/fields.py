"""Bounded field types for requests."""

import json
import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import PydanticCustomError

from vault import limits


def _past_limit(message: str) -> PydanticCustomError:
    return PydanticCustomError("limit", "{message}", {"message": message})


def _bounded_text(most_bytes: int, *, may_be_blank: bool = False) -> AfterValidator:
    def check(text: str) -> str:
        if not (may_be_blank or text.strip()):
            raise ValueError("must not be empty")
        try:
            size = len(text.encode())
        except UnicodeEncodeError:
            raise ValueError("is not valid Unicode; send it as UTF-8") from None
        if size > most_bytes:
            raise _past_limit(f"is over the limit of {most_bytes // 1024} KiB; shorten or split it")
        return text

    return AfterValidator(check)


def _check_depth(value: Any, room: int) -> None:
    if isinstance(value, dict | list):
        if room == 0:
            raise _past_limit(f"is nested deeper than the limit of {limits.METADATA_DEPTH}; flatten it")
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, room - 1)


def check_json_value(value: Any) -> Any:
    _check_depth(value, limits.METADATA_DEPTH)
    try:
        size = len(json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode())
    except (TypeError, ValueError):
        raise ValueError("must be plain JSON in UTF-8, with finite numbers") from None
    if size > limits.METADATA_BYTES:
        raise _past_limit(f"is over the limit of {limits.METADATA_BYTES // 1024} KiB; shorten it")
    return value


def _ceiling_as_limit(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError as error:
        if most := error.errors()[0].get("ctx", {}).get("le"):
            raise _past_limit(f"is over the limit of {most}") from None
        raise


def _check_context(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,100}", name) or not name.strip("."):
        raise ValueError('only letters, digits, "_", "-", and "." are allowed, 100 at most')
    return name


def globs_in(text: str) -> list[str] | str:
    """Globs with commas between them. The comma of `*.{ts,tsx}` parts none. A JSON list is left as it is."""
    if re.match(r'\s*\[\s*["\]]', text):
        return text
    return [glob.strip() for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", text) if glob.strip()]


AS_LIMIT = WrapValidator(_ceiling_as_limit)
"""After `Field(le=...)`: a larger number is past a limit, and not merely invalid."""

Text = Annotated[str, _bounded_text(limits.TEXT_BYTES)]
Name = Annotated[str, _bounded_text(limits.NAME_BYTES)]
TextOrBlank = Annotated[str, _bounded_text(limits.TEXT_BYTES, may_be_blank=True)]
NameOrBlank = Annotated[str, _bounded_text(limits.NAME_BYTES, may_be_blank=True)]
Names = Annotated[list[Name], Field(max_length=limits.NAMES_PER_MEMORY, fail_fast=True)]
Globs = Annotated[Names, AfterValidator(lambda globs: list(dict.fromkeys(map(str.strip, globs))))]
Id = Annotated[Name, AfterValidator(str.strip)]
Metadata = Annotated[dict[str, Any], AfterValidator(check_json_value)]
Context = Annotated[str, AfterValidator(_check_context)]
Share = Annotated[float, Field(ge=0, le=1)]
