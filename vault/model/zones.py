"""The time zone in which a caller's days begin and end."""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from vault.model.base import Model

_LONGEST_NAME = 100


class Zone(Model):
    name: Annotated[str, Field(max_length=_LONGEST_NAME)] = ""
    """Such as America/Los_Angeles. It gives the offset on the far side of a change to summer time."""
    offset_seconds: Annotated[int, Field(gt=-86_400, lt=86_400)] = 0
    """Today's, for a zone with no known name."""

    def rules(self) -> tzinfo:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(self.name)
        return timezone(timedelta(seconds=self.offset_seconds))


def own_zone() -> Zone:
    """This process's time zone, which the keeper need not share."""
    source = os.environ.get("TZ", str(Path("/etc/localtime").resolve()))
    name = source.removeprefix(":").rpartition("zoneinfo/")[2]
    offset = datetime.now(UTC).astimezone().utcoffset() or timedelta()
    is_name = name.isascii() and len(name) <= _LONGEST_NAME
    return Zone(name=name if is_name else "", offset_seconds=int(offset.total_seconds()))
