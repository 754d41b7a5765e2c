"""What was decided about a finding. It is kept in the finding's metadata, so it merges and syncs with it."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

STATUS = "triage_status"
NOTE = "triage_note"
BY = "triaged_by"
AT = "triaged_at"
STILL_REPORTED = "still_reported"
"""It was marked fixed, and has been reported again since."""
TRIAGE_KEYS = (STATUS, NOTE, BY, AT, STILL_REPORTED)

FINGERPRINT = "result_fingerprint"
CODE = "code_fingerprint"
"""Keyed hashes by which a later report's result is known: of its tool's fingerprints, and of its line."""


class Status(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    FALSE_POSITIVE = "false_positive"
    ACCEPTED = "accepted"

    @classmethod
    def of(cls, metadata: Mapping[str, Any]) -> "Status":
        return next((status for status in cls if status == metadata.get(STATUS)), cls.OPEN)

    @property
    def words(self) -> str:
        return self.replace("_", " ")

    @property
    def is_dismissed(self) -> bool:
        """Whether there is nothing left to report."""
        return self in (Status.FIXED, Status.FALSE_POSITIVE)


def note_of(metadata: Mapping[str, Any]) -> str:
    return str(metadata.get(NOTE) or "")


def is_still_reported(metadata: Mapping[str, Any]) -> bool:
    return Status.of(metadata) is Status.FIXED and metadata.get(STILL_REPORTED) is True
