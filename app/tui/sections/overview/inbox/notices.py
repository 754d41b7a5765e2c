"""What `status` tells a shell's user to list with a command, the app sends to the Inbox."""

from vault.model.display import counted
from vault.operations.rules import RuleCounts

_SEE = "See the Inbox, in Overview."
# With no count, so that settling one is no news.
_INSTEAD = {
    "`lockleaf leaks`": f"Credentials lie in your clients' plaintext transcripts. {_SEE}",
    "`lockleaf exposed list`": f"Agents could read a credential before it was masked. {_SEE}",
}


def in_the_app(warning: str) -> str:
    return next((said for command, said in _INSTEAD.items() if command in warning), warning)


def rule_news(now: RuleCounts | None, before: RuleCounts | None) -> list[str]:
    """Only of what has grown."""
    (unconfirmed, left_out), (were_unconfirmed, were_left_out) = (
        (counts.unconfirmed + counts.waiting, counts.left_out) if counts else (0, 0)
        for counts in (now, before)
    )
    news = []
    if unconfirmed > were_unconfirmed:
        news.append(f"{counted(unconfirmed, 'rule')} to confirm. {_SEE}")
    if left_out > were_left_out:
        news.append(f"The briefing has no room for {counted(left_out, 'rule')}. See Rules, in Memories.")
    return news
