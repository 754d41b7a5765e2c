"""The operations of audit, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.audit import reading, verifying
from vault.operations.audit import AUDIT, VERIFY_AUDIT

HANDLERS = [bind(AUDIT, reading.read), bind(VERIFY_AUDIT, verifying.verify)]
