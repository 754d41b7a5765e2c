"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Result:
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str | None = None


def ok(detail: str) -> Result:
    return Result("ok", detail)


def warning(detail: str, remedy: str | None = None) -> Result:
    """It works, but not as well as it could. With no `remedy`, the detail holds it."""
    return Result("warning", detail, remedy)


def problem(detail: str, remedy: str | None = None) -> Result:
    return Result("problem", detail, remedy)
