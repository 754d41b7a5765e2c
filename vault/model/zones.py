"""The time zone in which a caller's days begin and end."""

from contextlib import suppress
from datetime import timedelta, timezone, tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from vault.model.base import Model
from vault.model.claims import LONGEST_ZONE_NAME, zone_claim


class Zone(Model):
    name: Annotated[str, Field(max_length=LONGEST_ZONE_NAME)] = ""
    """Such as America/Los_Angeles. It gives the offset on the far side of a change to summer time."""
    offset_seconds: Annotated[int, Field(gt=-86_400, lt=86_400)] = 0
    """Today's, for a zone with no known name."""

    def rules(self) -> tzinfo:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(self.name)
        return timezone(timedelta(seconds=self.offset_seconds))


def own_zone() -> Zone:
    """This process's time zone, which the keeper need not share."""
    return Zone(**zone_claim())
