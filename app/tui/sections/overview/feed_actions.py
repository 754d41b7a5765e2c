"""What can be done to the memories and sessions of the feed's rows, each with its undo."""

from collections.abc import Sequence

from app.tui.list_view import Done
from app.tui.session import Session
from vault.errors import Conflict, VaultError
from vault.model.display import counted
from vault.model.feed import FeedItem
from vault.operations.feed import MUTE, UNMUTE
from vault.operations.memory import FORGET, REMEMBER, REVERT, UNDO, OneMemory, OneOrMore, RememberRequest
from vault.operations.retention import SomeMemories


def stands(item: FeedItem) -> bool:
    return item.state in ("current", "corrected")


def can_revert(item: FeedItem) -> bool:
    return stands(item) and item.replaced is not None and item.replaced.state == "corrected"


async def forget(session: Session, items: Sequence[FeedItem]) -> Done:
    if not (items := list(filter(stands, items))):
        raise Conflict("those are forgotten or gone already")
    request = OneOrMore.parse({"ids": [item.id for item in items]})
    await session.call(FORGET, request)

    async def undo() -> Done:
        await session.call(UNDO, request)
        return Done(f"Brought back {_counted(items)}.")

    return Done(f"Forgot {_counted(items)}.", undo)


async def mute(session: Session, items: Sequence[FeedItem]) -> Done:
    """Unmutes them instead if all are muted."""
    if not (items := [item for item in items if stands(item) or item.muted]):
        raise Conflict("those are forgotten or gone, so the hook does not offer them")
    heard = [item for item in items if not item.muted]

    async def turn(is_muted: bool) -> str:
        request = SomeMemories.parse({"ids": [item.id for item in heard or items]})
        await session.call(MUTE if is_muted else UNMUTE, request)
        what = _counted(heard or items)
        return f"The hook no longer offers {what}." if is_muted else f"The hook offers {what} again."

    async def undo() -> Done:
        return Done(await turn(not heard))

    return Done(await turn(bool(heard)), undo)


async def revert(session: Session, items: Sequence[FeedItem]) -> Done:
    """One at a time. Those before a refusal stay reverted, and can be undone."""
    reverted: list[tuple[str, str, str | None]] = []
    notes: list[str] = []
    for item in items:
        if item.replaced and can_revert(item):
            try:
                reply = await session.call(REVERT, OneMemory(id=item.replaced.id))
            except VaultError as refusal:
                if not reverted:
                    raise
                notes.append(f"The rest were not: {refusal.message}.")
                break
            reverted += [(item.id, reply.id, reply.forgotten)]
            notes += reply.warnings
    if not reverted:
        raise Conflict("none of those is a correction that still stands")

    async def undo() -> Done:
        for correction, original, forgotten in reversed(reverted):
            if forgotten:
                await session.call(UNDO, OneOrMore(id=forgotten))
            else:
                await session.call(REMEMBER, RememberRequest(id=correction, supersedes=original))
        return Done("Corrected again.")

    return Done(" ".join([f"Reverted {counted(len(reverted), 'correction')}.", *notes]), undo)


def _counted(items: Sequence[FeedItem]) -> str:
    sessions = sum(item.is_session for item in items)
    kinds = [(len(items) - sessions, "memory", "memories"), (sessions, "session", None)]
    return " and ".join(counted(*kind) for kind in kinds if kind[0])
