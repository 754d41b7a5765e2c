"""The operations of approvals, each with the function that answers it."""

from functools import partial

from vault.access.handler import Binding, Handlers, bind
from vault.features.approvals import attendance, decisions, grants, history, lend, pending, reveal
from vault.operations import approvals


def handlers(writes: Handlers) -> list[Binding]:
    return [
        bind(approvals.KEEP_REQUESTS, attendance.keep),
        bind(approvals.APPROVE, partial(decisions.approve, writes)),
        bind(approvals.APPROVAL_CASE, decisions.case),
        bind(approvals.DENY, decisions.deny),
        bind(approvals.LIST_GRANTS, grants.list_grants),
        bind(approvals.REVOKE, grants.revoke),
        bind(approvals.HISTORY, history.history),
        bind(approvals.LEND, lend.lend),
        bind(approvals.LIST_APPROVALS, pending.list_pending),
        bind(approvals.ENVELOPE, reveal.envelope),
        bind(approvals.REVEAL, reveal.reveal),
    ]
