"""What an agent should know before it starts."""

from collections.abc import Iterator

from vault.access.call import Call
from vault.features.briefing.budget import fill
from vault.features.briefing.memories import LONGEST_TEXT, CurrentMemories
from vault.features.briefing.sections import Sections
from vault.features.briefing.visits import Visit, forgotten_since, last_visit, note_visit, this_visit
from vault.features.projects.notes import project_notes
from vault.features.rules.rulebook import Rulebook
from vault.features.sessions.reading import last_session
from vault.model.base import Model
from vault.model.vocabulary import Location
from vault.operations.briefing import Briefing, BriefingRequest, Head, StoreInUse

NO_PROJECT = "NO PROJECT FOUND: using the global store. Work in a git repository, or pass --project."
_MOST_CONTEXTS = 10
_MOST_LEARNED = 1000
_LEAST_TOKENS_AN_ENTRY = 15
_LEAST_TEXT = 120


def asked_for(call: Call, request: BriefingRequest) -> Briefing:
    reply = briefing(call, request)
    call.news.briefed(ids_in(reply))
    return reply


def ids_in(part: object) -> Iterator[str]:
    """Of the memories and sessions in a briefing, or in a part of one."""
    if isinstance(part, Model):
        for name, value in part:
            yield from [value] if name == "id" else ids_in(value)
    elif isinstance(part, list):
        for each in part:
            yield from ids_in(each)


def briefing(call: Call, request: BriefingRequest) -> Briefing:
    reply, visit = call.marks.settled(lambda: _read(call, request))
    note_visit(call, request, visit)
    return reply


def _read(call: Call, request: BriefingRequest) -> tuple[Briefing, Visit]:
    budget = request.budget_tokens
    with call.db.reading():
        memories = CurrentMemories(call, request)
        rules = Rulebook(call)
        # A rule is given as one or not at all, so that none that waits slips in by another section.
        memories.allowed &= ~call.indexes.catalog.mask_of(rules.keys)
        visit, last = this_visit(call), last_visit(call, request)
        reply = Briefing(
            store=_store(memories, request),
            warnings=[*project_notes(call), *call.marks.notes] if call.caller.project_id else [NO_PROJECT],
            git=request.git and Head(branch=request.git.branch, head=request.git.head),
            last_visit=last and last.at,
            forgotten=forgotten_since(memories, last) if last else 0,
        )
        source = Sections(memories, longest=min(max(budget // 2, _LEAST_TEXT), LONGEST_TEXT))
        most_learned = min(budget // _LEAST_TOKENS_AN_ENTRY + 1, _MOST_LEARNED)
        sections = {
            "blockers": source.blockers(),
            "current": source.current(),
            "stale": source.stale(),
            "preferences": source.preferences(most_learned),
            "glossary": source.glossary(most_learned),
            "expiring": source.expiring(),
            "recent": source.recent(),
        }
        if last:
            sections["changed"] = source.stored_after(last.last_key)
        is_global = request.location is Location.GLOBAL
        fill(
            call, reply, rules, sections, budget, None if is_global else last_session(call, request.source_id)
        )
    return reply, visit


def _store(memories: CurrentMemories, request: BriefingRequest) -> StoreInUse:
    """Where this agent's writes go."""
    call = memories.call
    project = None if request.location is Location.GLOBAL else call.caller.project_id
    owners = call.caller.project_ids if project else (None,)
    contexts = {space.name for space in memories.spaces.values() if space.project in owners}
    return StoreInUse(
        location=Location.PROJECT if project else Location.GLOBAL,
        project=project and call.graph.directory.name(project),
        contexts=sorted(contexts)[:_MOST_CONTEXTS],
    )
