"""The operations of audit, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.audit import entries, verifying
from vault.operations.audit import AUDIT, VERIFY_AUDIT

HANDLERS = [bind(AUDIT, entries.read), bind(VERIFY_AUDIT, verifying.verify)]
