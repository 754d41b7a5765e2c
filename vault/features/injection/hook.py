"""Answers a client's hook with finished text, since the hook's own process has no time to build any."""

from functools import partial
from itertools import islice
from pathlib import PurePosixPath

from vault.access.call import Call
from vault.access.handler import bind
from vault.features.capture.settings import CaptureSettings
from vault.features.injection import bearing, past_sessions
from vault.features.injection.briefings import at_start, bare, for_subagent
from vault.features.injection.memories import OpenMemories
from vault.features.injection.muting import set_muted
from vault.features.injection.prompts import both_ends, persons_words, subject_terms
from vault.features.injection.record import FRAME_LENGTH, Item, fitted, framed
from vault.graph.injection_log import Given
from vault.model.display import clipped, counted, printable
from vault.model.injections import Injection
from vault.operations.feed import MUTE, UNMUTE
from vault.operations.injection import (
    HOOK,
    LIST_INJECTIONS,
    HookRequest,
    HookText,
    Injections,
    InjectionsRequest,
)

MOST_ITEMS = 3
MOST_CHARACTERS = 1200
_MOST_RULES = 10
_CHARACTERS_WITH_RULES = 4000
_MOST_FILES = 8
_GIT_SECONDS = 0.4
_QUOTED = 60


def hook(call: Call, request: HookRequest) -> HookText:
    with call.db.reading():
        settings = CaptureSettings.load(call.db)
    checkout = call.caller.checkout
    if settings.excludes(call.caller.folder) or (checkout and settings.excludes(checkout.path)):
        return HookText(why="this project is excluded; see `lockleaf capture status`")
    if request.moment is None:
        return bare(call, request)
    log = call.services.injections
    given = log.given(request.session, request.subagent)
    files = [path for path in _in_project(call, request.files) if path not in given.files][:_MOST_FILES]
    match request.moment:
        case "prompt":
            reply = _at_prompt(call, request, given)
        case "file":
            reply = _at_files(call, files, given) if files else HookText(why="no new file of the project")
        case "subagent":
            reply = for_subagent(call, request)
        case "compaction":
            reply = HookText(why="the client takes no text now")
        case _:
            reply = at_start(call, request, given.ids if request.moment == "resume" else set())
    # A hook that has given up shows nothing, so the same may be given later.
    if request.explain or not call.caller.is_connected():
        return reply
    given.files.update(files)
    if reply.ids or request.moment in ("start", "restart", "compaction"):
        injection = Injection(
            at=call.now,
            client=request.client,
            session=request.session,
            subagent=request.subagent,
            project=call.caller.project_id,
            moment=request.moment,
            ids=reply.ids,
        )
        if not log.record(call.caller.agent, injection, given):
            return HookText(why="another hook of this session has just given it")
    return reply


def list_injections(call: Call, request: InjectionsRequest) -> Injections:
    """An agent gets its own project's, with the ids that it may still read."""

    def may_know(node_id: str) -> bool:
        node = call.graph.nodes.get(node_id)
        return node is not None and call.gate.may_read(node)

    projects = call.caller.project_ids or (None,)
    found = (
        one.model_copy(update={"ids": ids})
        for one in call.services.injections.newest_first(call.now)
        if (call.caller.is_reviewer or one.project in projects) and (ids := list(filter(may_know, one.ids)))
    )
    return Injections(injections=list(islice(found, request.limit)))


def _at_prompt(call: Call, request: HookRequest, given: Given) -> HookText:
    if not (prompt := persons_words(request.prompt)):
        return HookText(why="the prompt is empty, or is the client's own")
    if not (terms := subject_terms(prompt)):
        return HookText(why="the prompt steers the agent, and names no subject")
    vector = call.indexes.semantic.embed(both_ends(prompt))

    def read() -> HookText:
        with call.db.reading():
            memories = OpenMemories(call)
            near, bar = bearing.scored(memories, terms, vector), bearing.bar(memories)
            facts = memories.items(memories.with_successors(bearing.chosen(near, bar)[:MOST_ITEMS]))
            matches = past_sessions.near(call, prompt, vector, request.session)
            sessions = past_sessions.chosen(matches)
            # The best session keeps a place however many memories there are.
            facts = facts[: MOST_ITEMS - bool(sessions)]
            new = [match for match in sessions[: MOST_ITEMS - len(facts)] if match.head.id not in given.ids]
            items = [fact for fact in facts if fact.id not in given.ids]
            items += [past_sessions.item(call, match, len(items) + len(new)) for match in new]
        if facts or sessions:
            return _reply(items, query=prompt)
        memory, session = near[0].score if near else 0, max(map(past_sessions.score, matches), default=0)
        return HookText(
            why="no memory or session that may be injected bears on it. The closest memory scores "
            f"{memory:.2f} and needs {bar:.2f}; "
            f"the closest session {session:.2f} and needs {past_sessions.BAR}"
        )

    return call.marks.settled(read, _GIT_SECONDS)


def _at_files(call: Call, paths: list[str], given: Given) -> HookText:
    def read() -> HookText:
        with call.db.reading():
            memories = OpenMemories(call)
            rules = [item for item in memories.items(memories.rules_for(paths)) if item.id not in given.ids]
            naming = [hit for path in paths for hit in memories.naming(path)[: 2 * MOST_ITEMS]]
            facts = memories.items(memories.with_successors(naming[: 2 * MOST_ITEMS]))
        had = given.ids | {rule.id for rule in rules}
        items = [*rules[:_MOST_RULES], *[fact for fact in facts if fact.id not in had][:MOST_ITEMS]]
        return _reply(items, _CHARACTERS_WITH_RULES if rules else MOST_CHARACTERS, " ".join(paths))

    return call.marks.settled(read, _GIT_SECONDS)


def _reply(items: list[Item], most: int = MOST_CHARACTERS, query: str = "") -> HookText:
    if not (lines := fitted(items, most - FRAME_LENGTH, query)):
        return HookText(why="there is nothing that this session has not had")
    sessions = sum(item.is_session for item in items if item.id in lines)
    kinds = [(len(lines) - sessions, "memory", "memories"), (sessions, "past session", None)]
    what = " and ".join(counted(*kind) for kind in kinds if kind[0])
    quoted = clipped(printable(items[0].text[: _QUOTED + 1], one_line=True), _QUOTED)
    return HookText(
        text=framed("\n".join(lines.values())), ids=list(lines), notice=f"Lockleaf recalled {what}: {quoted}"
    )


def _in_project(call: Call, files: list[str]) -> list[str]:
    """The paths from the top of the caller's worktree."""
    if (checkout := call.caller.checkout) is None:
        return []
    top = checkout.worktree or checkout.path
    return [str(path.relative_to(top)) for path in map(PurePosixPath, files) if path.is_relative_to(top)]


HANDLERS = [
    bind(HOOK, hook),
    bind(LIST_INJECTIONS, list_injections),
    bind(MUTE, partial(set_muted, muted=True)),
    bind(UNMUTE, partial(set_muted, muted=False)),
]
