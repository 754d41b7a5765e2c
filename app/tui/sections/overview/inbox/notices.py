"""What `status` tells a shell's user to list with a command, the app sends to the Inbox."""

from collections.abc import Sequence

from vault.model.display import counted
from vault.operations.rules import RuleCounts

# With no count, so that settling one is no news.
_LEAKS = {
    "`lockleaf leaks`": "Credentials lie in your clients' transcripts. See the Inbox, in Overview.",
    "`lockleaf exposed list`": "Agents could read a credential before it was masked. See the Inbox.",
}


def in_the_app(warning: str) -> str:
    return next((said for command, said in _LEAKS.items() if command in warning), warning)


def notices(
    warnings: Sequence[str], rules: RuleCounts | None, rules_before: RuleCounts | None
) -> list[tuple[str, bool]]:
    """Each with whether it warns. Leaks and rules that have grown in number share one line."""
    (unconfirmed, left_out), (were_unconfirmed, were_left_out) = (
        (counts.unconfirmed + counts.waiting, counts.left_out) if counts else (0, 0)
        for counts in (rules, rules_before)
    )
    others = [warning for warning in warnings if warning not in _LEAKS.values()]
    has_leaks = len(others) < len(warnings)
    waiting = ["leaked credentials"] if has_leaks else []
    if unconfirmed > were_unconfirmed:
        waiting.append(f"{counted(unconfirmed, 'rule')} to confirm")
    told = [(warning, True) for warning in others]
    if waiting:
        told.append((f"In Overview's Inbox: {' and '.join(waiting)}.", has_leaks))
    if left_out > were_left_out:
        told.append(
            (f"The briefing has no room for {counted(left_out, 'rule')}. See Rules, in Memories.", False)
        )
    return told
