"""What the sections of the policy share."""

from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import AfterValidator, ConfigDict, Field, ValidationInfo, field_validator

from vault.model.base import Model
from vault.patterns import compile_pattern

T = TypeVar("T")


class PolicySection(Model):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @field_validator("*", mode="before")
    @classmethod
    def _choices_in_any_case(cls, value: Any, info: ValidationInfo) -> Any:
        return _as_chosen(value, cls.model_fields[info.field_name or ""].annotation)


def _as_chosen(value: Any, annotation: Any) -> Any:
    if get_origin(annotation) is list and isinstance(value, list):
        return [_as_chosen(item, get_args(annotation)[0]) for item in value]
    return value.strip().lower() if get_origin(annotation) is Literal and isinstance(value, str) else value


class OnlyDescribes:
    """Marks a key that is accepted so that existing files load, with the reason why it changes nothing."""

    def __init__(self, why: str) -> None:
        self.why = why


def _check_pattern(pattern: str) -> str:
    if compile_pattern(pattern).search("") is not None:
        raise ValueError("matches empty text, and so everything; make some part of it required")
    return pattern


Pattern = Annotated[str, AfterValidator(_check_pattern)]
Days = Annotated[float, Field(gt=0, le=36_500)]
Word = Annotated[str, Field(min_length=1, max_length=200)]
