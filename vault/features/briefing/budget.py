"""Fits the sections into a briefing, counting the very bytes of its JSON."""

from itertools import chain
from math import inf

from vault.features.briefing.sections import Section, SectionEntry
from vault.operations.briefing import Briefing, Fact

BYTES_PER_TOKEN = 4
_SHARES = {"blockers": 0.3, "current": 0.4}
_OTHER_SHARE = 0.06


def fill(briefing: Briefing, sections: dict[str, Section], budget_tokens: int) -> None:
    """In the order given: first one entry of each section, then each one's share, then whatever fits."""
    briefing.left_out = {name: section.total for name, section in sections.items() if section.total}
    budget = budget_tokens * BYTES_PER_TOKEN
    if _size(briefing) > budget:
        briefing.git, briefing.last_visit, briefing.store.contexts = None, None, []
    room = whole = budget - _size(briefing)
    spent = dict.fromkeys(sections, 0)
    for part in (0, 1, inf):
        for name, section in sections.items():
            allowance = max(1, part * whole * _SHARES.get(name, _OTHER_SHARE))
            while spent[name] < allowance and (entry := next(section.entries, None)):
                cost = _cost(name, section, entry)
                if cost > room:
                    section.entries = chain([entry], section.entries)
                    break
                room -= cost
                spent[name] += cost
                _show(briefing, name, section, entry)
    missing = {name: section.total - len(section.shown) for name, section in sections.items()}
    briefing.left_out = {name: count for name, count in missing.items() if count}
    briefing.truncated = bool(briefing.left_out)


def _size(briefing: Briefing) -> int:
    return len(briefing.model_dump_json().encode())


def _cost(name: str, section: Section, entry: SectionEntry) -> int:
    parts = [entry.value, None if entry.under is None or entry.under.facts else entry.under]
    is_keyless = not section.shown and Briefing.model_fields[name].exclude_if is not None
    key = len(f'"{name}":[],') if is_keyless else 0
    return key + sum(len(part.model_dump_json().encode()) + 1 for part in parts if part)


def _show(briefing: Briefing, name: str, section: Section, entry: SectionEntry) -> None:
    section.shown.append(entry)
    if entry.under is None:
        getattr(briefing, name).append(entry.value)
        return
    if not entry.under.facts:
        briefing.current.append(entry.under)
    if isinstance(entry.value, Fact):
        entry.under.facts.append(entry.value)
