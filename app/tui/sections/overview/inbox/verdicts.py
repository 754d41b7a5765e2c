"""What each of the Inbox's keys does to its items, and how that is taken back."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from app.tui.list_view import Done, ListView
from app.tui.sections.memories.retention_actions import RetentionActions
from app.tui.sections.memories.rules.actions import RuleActions
from vault.model.display import counted
from vault.operations.exposures import DISMISS, RELIST, DismissRequest, Exposure, RelistRequest
from vault.operations.inbox import (
    DISMISS_LEAKS,
    REINSTATE,
    REPLACE,
    UPHOLD,
    DismissLeaksRequest,
    Dispute,
    OpenLeak,
    ReinstateRequest,
    Replacement,
    ReplaceRequest,
    StaleFact,
    UpholdRequest,
)
from vault.operations.rules import ListedRule
from widgets.inbox.items import Item

Verdict = Callable[[ListView[Item], list[Item]], Awaitable[Done]]
_SubjectT = TypeVar("_SubjectT")
_BACK = Done("Taken back.")


async def _newer(view: ListView[Item], items: list[Item]) -> Done:
    pairs = [Replacement(kept=each.newer.id, replaced=each.older.id) for each in _all(Dispute, items)]
    return await _replace(view, pairs, "older fact")


async def _older(view: ListView[Item], items: list[Item]) -> Done:
    pairs = [Replacement(kept=each.older.id, replaced=each.newer.id) for each in _all(Dispute, items)]
    return await _replace(view, pairs, "newer fact")


async def _both(view: ListView[Item], items: list[Item]) -> Done:
    upheld = [(each.older.id, [each.newer.id]) for each in _all(Dispute, items)]
    return await _uphold(view, upheld, f"Kept both facts of {counted(len(upheld), 'pair')}.")


async def _still_true(view: ListView[Item], items: list[Item]) -> Done:
    upheld = [(each.fact.id, each.evidence) for each in _all(StaleFact, items)]
    return await _uphold(view, upheld, f"Kept {counted(len(upheld), 'fact')} as true.")


async def _confirm(view: ListView[Item], items: list[Item]) -> Done:
    return await RuleActions(view).confirm_rules(_all(ListedRule, items))


async def _forget(view: ListView[Item], items: list[Item]) -> Done:
    return await RetentionActions(view).forget_ids(list(dict.fromkeys(item.node_id for item in items)))


async def _rotated(view: ListView[Item], items: list[Item]) -> Done:
    leaks, exposures = [leak.id for leak in _all(OpenLeak, items)], _all(Exposure, items)
    if leaks:
        await view.session.call(DISMISS_LEAKS, DismissLeaksRequest(ids=leaks))
    if exposures:
        await view.session.call(DISMISS, DismissRequest(ids=[exposure.id for exposure in exposures]))

    async def undo() -> Done:
        if leaks:
            await view.session.call(DISMISS_LEAKS, DismissLeaksRequest(ids=leaks, dismissed=False))
        if exposures:
            await view.session.call(RELIST, RelistRequest(exposures=exposures))
        return _BACK

    return Done(f"Dismissed {counted(len(items), 'credential')}.", undo)


async def _replace(view: ListView[Item], pairs: list[Replacement], noun: str) -> Done:
    done = await view.session.call(REPLACE, ReplaceRequest(pairs=pairs))

    async def undo() -> Done:
        await view.session.call(REINSTATE, ReinstateRequest(**dict(done)))
        return _BACK

    rule = " What replaces a rule is a new rule, to confirm." if done.made_rules else ""
    return Done(f"Replaced {counted(len(done.replaced), noun)}.{rule}", undo)


async def _uphold(view: ListView[Item], upheld: list[tuple[str, list[str]]], said: str) -> Done:
    request = UpholdRequest(ids=[fact for fact, _ in upheld], evidence=[evidence for _, evidence in upheld])
    await view.session.call(UPHOLD, request)

    async def undo() -> Done:
        await view.session.call(UPHOLD, request.model_copy(update={"holds": False}))
        return _BACK

    return Done(said, undo)


def _all(kind: type[_SubjectT], items: list[Item]) -> list[_SubjectT]:
    return [item.subject for item in items if isinstance(item.subject, kind)]


VERDICTS: dict[str, tuple[set[str], Verdict]] = {
    "newer": ({"conflict"}, _newer),
    "older": ({"conflict"}, _older),
    "both": ({"conflict"}, _both),
    "true": ({"stale"}, _still_true),
    "confirm": ({"rule"}, _confirm),
    "forget": ({"stale", "rule"}, _forget),
    "rotated": ({"leak"}, _rotated),
}
"""Each with the kinds of item that it settles."""
