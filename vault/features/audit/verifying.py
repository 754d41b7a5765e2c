"""Checks the audit log's chain, in short steps, up to the first entry that breaks it."""

from vault.access.call import Call
from vault.features.audit import entries
from vault.graph.audit_log import COLUMNS, chained
from vault.operations.audit import Break, ChainState, VerifyRequest
from vault.storage.database import Row

_LOWEST = -(2**63)


def verify(call: Call, request: VerifyRequest) -> ChainState:
    sound, head = (request.resume and _resumable(call)) or (0, b"")
    broken = None
    is_last_step = False
    while broken is None and not is_last_step:
        with call.db.transaction():
            # One row more than is checked, since what follows a broken entry tells how it broke.
            rows = call.db.rows(
                f"SELECT {COLUMNS}, hash FROM audit WHERE seq >= ? ORDER BY seq LIMIT ?",
                (sound + 1 if sound else _LOWEST, entries.STEP + 1),
            )
            highest = call.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'audit'") or 0
        for row, following in zip(rows[: entries.STEP], [*rows[1:], None], strict=False):
            if broken := _fault(sound + 1, head, row, following):
                break
            sound, head = row[0], row[-1]
        is_last_step = len(rows) <= entries.STEP
        if is_last_step and broken is None and highest > sound:
            broken = Break(seq=sound + 1, problem="cut off")
        call.background.give_way()
    call.services.audit.verified = None if broken else (sound, head)
    return ChainState(intact=broken is None, entries=sound, head=head.hex() or None, broken=broken)


def _resumable(call: Call) -> tuple[int, bytes] | None:
    if (verified := call.services.audit.verified) is None:
        return None
    with call.db.transaction():
        stored = call.db.value("SELECT hash FROM audit WHERE seq = ?", (verified[0],))
    return verified if stored == verified[1] else None


def _fault(expected: int, head: bytes, row: Row, following: Row | None) -> Break | None:
    seq = row[0]
    if seq < expected:
        return Break(seq=seq, problem="inserted")
    if seq > expected:
        # An entry written after the cut chains to the last one that was left.
        return Break(seq=expected, problem="cut off" if _follows(head, row) else "removed")
    if _follows(head, row):
        return None
    was_displaced = following is not None and _follows(head, (seq, *following[1:]))
    return Break(seq=seq, problem="inserted" if was_displaced else "changed")


def _follows(head: bytes, row: Row) -> bool:
    is_text = not any(isinstance(value, bytes) for value in row[:-1])
    return is_text and bool(chained(head, row[:-1]) == row[-1])
