"""What the sections of the policy share."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, ConfigDict, Field

from vault.model.base import Model
from vault.patterns import compile_pattern

T = TypeVar("T")


class Section(Model):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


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
