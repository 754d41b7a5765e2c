"""Fits the sections into a briefing, counting the very bytes of its JSON."""

from itertools import chain
from math import inf
from typing import Any

from vault.access.call import Call
from vault.features.briefing.sections import Draft, Section, SectionEntry
from vault.features.rules.rulebook import Rulebook
from vault.limits import BYTES_PER_TOKEN
from vault.model.base import Model
from vault.operations.briefing import Briefing, Current
from vault.operations.sessions import LastSession

_SHARES = {"blockers": 0.3, "current": 0.4}
_OTHER_SHARE = 0.06
_LEAD_SHARE = 0.3
_SESSION_SHARE = 0.5
_FRAME_TOKENS = 100


def fill(
    call: Call,
    briefing: Briefing,
    rules: Rulebook,
    sections: dict[str, Section],
    budget_tokens: int,
    session: LastSession | None,
) -> None:
    """Adds the rules, the lead of each section in the order given, each one's share, then whatever fits."""
    briefing.left_out = {name: section.total for name, section in sections.items() if section.total}
    budget = budget_tokens * BYTES_PER_TOKEN
    if _size(briefing) > budget:
        briefing.git, briefing.last_visit, briefing.store.contexts = None, None, []
    rules_left_out = _add_rules(briefing, rules, budget_tokens)
    if session and _size(session) <= (budget - _size(briefing)) * _SESSION_SHARE:
        briefing.last_session = session
    room = whole = budget - _size(briefing)
    spent = dict.fromkeys(sections, 0)
    for part in (0, 1, inf):
        for name, section in sections.items():
            allowance = max(1, part * whole * _SHARES.get(name, _OTHER_SHARE))
            while (
                spent[name] < allowance
                or (len(section.shown) < section.lead and spent[name] < whole * _LEAD_SHARE)
            ) and (entry := next(section.entries, None)):
                cost = _cost(name, section, entry)
                if cost > room:
                    section.entries = chain([entry], section.entries)
                    break
                room -= cost
                spent[name] += cost
                section.shown.append(entry)
    _show(call, briefing, sections)
    missing = {"rules": rules_left_out} | {
        name: section.total - len(section.shown) for name, section in sections.items()
    }
    briefing.left_out = {name: count for name, count in missing.items() if count}
    briefing.truncated = bool(briefing.left_out)


def _add_rules(briefing: Briefing, rules: Rulebook, budget_tokens: int) -> int:
    """Returns how many did not fit. The agent is told of those whatever the budget."""
    budget = budget_tokens * BYTES_PER_TOKEN
    chosen = rules.fitting(budget_tokens, budget - _size(briefing))
    if len(chosen) < len(rules.in_force):
        enough = rules.tokens_for_all() + _size(briefing) // BYTES_PER_TOKEN + _FRAME_TOKENS
        briefing.warnings.append(f"SOME RULES DID NOT FIT. Call briefing with budget_tokens {enough}.")
        briefing.left_out["rules"] = len(rules.in_force)
        chosen = rules.fitting(budget_tokens, budget - _size(briefing))
    briefing.rules = rules.admitted(chosen)
    return len(rules.in_force) - len(chosen)


def _size(part: Draft[Any] | Model) -> int:
    return part.size if isinstance(part, Draft) else len(part.model_dump_json().encode())


def _cost(name: str, section: Section, entry: SectionEntry) -> int:
    has_heading = entry.under and any(shown.under is entry.under for shown in section.shown)
    parts = [entry.value, None if has_heading else entry.under]
    is_keyless = not section.shown and Briefing.model_fields[name].exclude_if is not None
    key = len(f'"{name}":[],') if is_keyless else 0
    return key + sum(_size(part) + 1 for part in parts if part)


def _show(call: Call, briefing: Briefing, sections: dict[str, Section]) -> None:
    entries = [(name, entry) for name, section in sections.items() for entry in section.shown]
    keys = {
        part.key for _, entry in entries for part in (entry.under, entry.value) if isinstance(part, Draft)
    }
    # Were this use, a start-up hook would keep every stale fact alive.
    admitted = {node.key: node for node in call.gate.admit(call.graph.nodes.by_keys(keys), as_use=False)}
    headings: dict[int, Current] = {}
    for name, entry in entries:
        values, value = getattr(briefing, name), entry.value
        if under := entry.under:
            if under.key not in headings:
                headings[under.key] = under.build(admitted[under.key])
                values.append(headings[under.key])
            values = headings[under.key].facts
        if value is not None:
            values.append(value.build(admitted[value.key]) if isinstance(value, Draft) else value)
