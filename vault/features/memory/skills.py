"""Counts how often a skill worked. Each try has its own id, so replicas add up their tries by union."""

from secrets import token_hex
from typing import Any

from vault.access.call import Call
from vault.access.scope import check_write, own_stores
from vault.errors import Conflict, Invalid
from vault.model.graph import Node, Space
from vault.model.skills import SkillOutcome, skill_name
from vault.model.vocabulary import Tier
from vault.operations.base import Scoped
from vault.operations.memory import Note

_ONLY_A_REPORT = {"text", "tier", "outcome", "session", "at"}


def one_try(outcome: SkillOutcome | None) -> dict[str, Any]:
    """The fields of a node that record one try of a skill."""
    if outcome is None:
        return {}
    return {"successes" if outcome is SkillOutcome.SUCCESS else "failures": [token_hex(6)]}


def skill_by_id(call: Call, skill_id: str, text: str | None) -> Node:
    skill = call.gate.find(skill_id)
    call.gate.check(skill)
    if skill.tier is not Tier.PROCEDURAL:
        raise Invalid(f"id: that memory is {skill.tier}, and only a procedural one takes an outcome")
    if skill.superseded_by:
        raise Conflict(f"id: that skill was replaced by {skill.superseded_by}; report on that one")
    if text is not None and skill_name(text) != skill_name(call.gate.redacted(skill).text):
        raise Invalid("text: is not that skill's; leave it out, or change the skill with supersedes")
    return skill


def skill_reported_on(call: Call, scope: Scoped, note: Note, home: Space) -> Node | None:
    """The known skill that a note names, if it gives an outcome and changes nothing. `home`'s comes first."""
    if note.outcome is None or note.model_dump(exclude_defaults=True).keys() - _ONLY_A_REPORT:
        return None
    nodes, space_ids = call.graph.nodes, [space.id for space in own_stores(call, scope)]
    named = nodes.by_keys(nodes.keys_with("skill", skill_name(note.text), space_ids))
    current = [skill for skill in named if skill.superseded_at is None and call.gate.may_match(skill)]
    return max(current, key=lambda skill: (skill.space == home.id, skill.key), default=None)


def record_outcome(call: Call, skill: Node, outcome: SkillOutcome | None) -> Node:
    check_write(call, call.graph.spaces[skill.space], skill.id)
    same = skill.model_dump(include={"id", "space", "text", "level", "tier", "ttl_at"})
    repeat = Node(**same | one_try(outcome), author=call.caller.agent, created_at=call.now)
    return call.write.merge(skill, repeat)
