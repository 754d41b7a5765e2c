"""What is given when an agent's context begins: the briefing, or for a subagent the rules."""

from vault.access.call import Call
from vault.features.briefing.briefing import briefing, ids_in
from vault.features.injection.muting import muted_nodes
from vault.features.injection.record import defused, framed, whole_lines
from vault.features.rules.rulebook import Rulebook
from vault.model.display import counted
from vault.operations.briefing import Briefing
from vault.operations.injection import HookRequest, HookText
from vault.operations.rules import Rule
from vault.text.briefing_text import briefing_text, rules_text

_MOST_BYTES = 9_000
"""Past about 10,000, Claude Code and Codex cut the text and put the whole in a plaintext file."""


def bare(call: Call, request: HookRequest) -> HookText:
    reply = _without(briefing(call, request), _muted(call))
    if not request.explain:
        call.news.briefed(ids_in(reply))
    return HookText(text=briefing_text(reply))


def at_start(call: Call, request: HookRequest, had: set[str]) -> HookText:
    """`had` is what a resumed session still has in its context."""
    reply = briefing(call, request.model_copy(update={"source_id": request.session or None}))
    if had:
        reply.last_session = None
    text = whole_lines(defused(briefing_text(_without(reply, had | _muted(call)))), _MOST_BYTES)
    ids = [one for one in dict.fromkeys(ids_in(reply)) if one in text]
    if had and not ids:
        return HookText(why="the session already has all of the briefing")
    has_session = bool(reply.last_session and reply.last_session.id in ids)
    subjects = [counted(len(ids) - has_session, "memory", "memories")] if len(ids) > has_session else []
    subjects += ["the last session"] * has_session
    notice = f"Lockleaf briefed the agent on {' and '.join(subjects)}." if ids else ""
    return HookText(text=framed(text), ids=ids, notice=notice)


def for_subagent(call: Call, request: HookRequest) -> HookText:
    def read() -> list[Rule]:
        with call.db.reading():
            book = Rulebook(call)
            return book.admitted([rule for rule in book.fitting(request.budget_tokens) if not rule.muted])

    if not (rules := call.marks.settled(read)):
        return HookText(why="no rule is in force here")
    text = whole_lines(defused(rules_text(rules)), _MOST_BYTES)
    ids = [rule.id for rule in rules if rule.id in text]
    return HookText(
        text=framed(text), ids=ids, notice=f"Lockleaf gave the subagent {counted(len(ids), 'rule')}."
    )


def _muted(call: Call) -> set[str]:
    with call.db.reading():
        return {node.id for node in muted_nodes(call)}


def _without(reply: Briefing, ids: set[str]) -> Briefing:
    """Changes the reply."""
    if ids:
        if reply.last_session and reply.last_session.id in ids:
            reply.last_session = None
        for entity in reply.current:
            entity.facts = [fact for fact in entity.facts if fact.id not in ids]
        reply.current = [entity for entity in reply.current if entity.facts]
        for name, entries in reply:
            if isinstance(entries, list):
                setattr(reply, name, [entry for entry in entries if getattr(entry, "id", None) not in ids])
    return reply
