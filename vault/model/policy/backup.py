"""`backup`."""

from typing import Annotated

from pydantic import AfterValidator, Field

from vault.model.policy.base import PolicySection


def _check_folder(folder: str) -> str:
    if not folder.startswith(("/", "~/")) or not folder.isprintable():
        raise ValueError("must be a folder's whole path, starting with / or ~/")
    return folder


class BackupRules(PolicySection):
    folder: Annotated[str, Field(max_length=1024), AfterValidator(_check_folder)] | None = None
    interval_hours: Annotated[float, Field(gt=0, le=8760)] = 24
    keep: Annotated[int, Field(ge=1, le=1000)] = 7
