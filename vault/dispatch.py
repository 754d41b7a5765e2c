"""Runs an operation from its declaration: who may, what it takes, and what is recorded afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import cast

from vault.access.call import Call
from vault.access.handler import Handlers
from vault.access.scope import WriteNeedsApproval
from vault.access.secret_names import ids_for
from vault.access.services import Services
from vault.errors import Denied, Invalid, Unavailable, VaultError
from vault.features.approvals.held_writes import hold
from vault.features.approvals.upkeep import apply_policy, load_held_writes
from vault.features.retention.corrections import end_corrections
from vault.governance.classification.paths import masked_paths
from vault.governance.classification.screening import StaleScreening
from vault.model.base import Model
from vault.model.caller import Caller
from vault.operations.approvals import ENVELOPE
from vault.operations.by_name import with_ids
from vault.operations.export import EXPORT_GRAPH, EXPORT_STORE
from vault.operations.registry import all_operations
from vault.operations.retention import EXPORT_ARCHIVE
from vault.storage.changes import Warrant
from vault.storage.reserve import room_to_audit

_ATTEMPTS = 5
# What it takes to get the memories off a full disk.
_WAYS_OUT = (EXPORT_GRAPH, EXPORT_STORE, EXPORT_ARCHIVE, ENVELOPE)


def dispatch(
    services: Services,
    handlers: Handlers,
    caller: Caller,
    name: str,
    arguments: object,
    warrant: Warrant | None,
) -> Model:
    """`warrant` is the reviewer's signature on this very request, already verified."""
    operation = all_operations().get(name)
    if operation is None:
        raise Invalid(
            "the keeper knows no such operation. After an upgrade, run `lockleaf lock` and unlock again"
        )
    if operation.reviewer_only and not (caller.is_reviewer and warrant):
        raise Denied("Access denied: only the reviewer may do that; a person must give the passphrase")
    room = room_to_audit(services.home, services.db) if operation in _WAYS_OUT else nullcontext()
    enclosed = services.db.reading if operation.only_reads else services.db.transaction
    with services.background.serving(), room, _masking_errors(services):
        for attempts_left in reversed(range(_ATTEMPTS)):
            request = operation.request.parse(arguments)
            load_held_writes(services)
            _apply_policy(services)
            _end_corrections(services)
            call = Call(services, caller, warrant)
            if operation.in_feed == "batch":
                call.news.continue_batch()
            try:
                if not operation.reviewer_only and (
                    ids := with_ids(operation, request, partial(_resolve, call, operation.by_name))
                ):
                    arguments = cast(dict[str, object], arguments) | ids
                    request = operation.request.parse(arguments)
                with nullcontext() if operation.stepwise else enclosed():
                    reply = handlers[name](call, request)
                break
            except StaleScreening:
                # Nothing of this attempt reaches the caller, and the next one audits its own reads.
                call.drop_reads()
                if not attempts_left:
                    raise
            except WriteNeedsApproval as write:
                return hold(call, name, arguments, request, write)
            finally:
                call.record_reads()
        _apply_policy(services)
        if operation.in_feed == "recall" and call.gate.served:
            call.news.recalled()
        call.record_use()
    return reply


def _resolve(call: Call, by_name: str | None, names: list[str]) -> list[str]:
    with call.db.reading():
        return ids_for(call, names, forgotten=by_name == "forgotten")


@contextmanager
def _masking_errors(services: Services) -> Iterator[None]:
    try:
        yield
    except VaultError as error:
        error.message = masked_paths(services.classifier, error.message)
        raise


def _apply_policy(services: Services) -> None:
    """If this fails, nothing is disclosed: the gate still decides each read afresh."""
    with services.background.reporting("approval queue"):
        apply_policy(services)


def _end_corrections(services: Services) -> None:
    """A full disk must not stop reads. The same step runs in the background, where `status` reports it."""
    with suppress(Unavailable):
        end_corrections(services)
