"""Reading the audit log."""

from typing import Annotated

from pydantic import Field

from vault.model.base import Model, Request
from vault.model.events import AuditEntry
from vault.operations.base import Operation


class AuditRequest(Request):
    limit: Annotated[int, Field(ge=1)] | None = None
    """The newest so many."""


class AuditReply(Model):
    entries: list[AuditEntry]


AUDIT = Operation(
    "audit", AuditRequest, AuditReply, "vault.governance.audit.reading:read", reviewer_only=True
)
