"""Why facts of any project are stale. Each is held against its own project's folder on this machine."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from vault.access.call import Call
from vault.features.memory.durability import passing_state
from vault.formats.checkout import find_checkout
from vault.graph.checkouts import Sighting
from vault.model.caller import Checkout
from vault.model.graph import Node

_PASSES_WITHIN = timedelta(days=1)


def stale_reasons(call: Call, facts: list[Node]) -> tuple[dict[int, list[str]], list[str]]:
    """The reasons by a fact's key, and notes on what was not checked. Call it outside any transaction."""
    reasons: dict[int, list[str]] = defaultdict(list)
    projects: dict[str, list[Node]] = defaultdict(list)
    with call.db.reading():
        sightings, directory = call.services.checkouts.sightings(), call.graph.directory
        for node in facts:
            if call.now - node.happened_at > _PASSES_WITHIN and (reason := passing_state(call, node)):
                reasons[node.key].append(reason)
            if project := call.graph.spaces[node.space].project:
                projects[directory.head(project)].append(node)
    notes = []
    for project, nodes in projects.items():
        members = directory.members(project)
        is_here = not set(members).isdisjoint(call.caller.project_ids)
        seen = [each for each in sightings if each.project in members and not each.has_left]
        if (checkout := call.caller.checkout if is_here else _still_there(seen)) is None:
            notes.append(f"{directory.name(project)}: Not checked against a worktree: none is here.")
            continue
        marks = Call(call.services, replace(call.caller, project_ids=members, checkout=checkout)).marks
        with call.background.not_serving():
            for key, lost in marks.losses(nodes).items():
                reasons[key] += lost
        notes += [f"{directory.name(project)}: {note}" for note in marks.notes]
    return reasons, notes


def _still_there(sightings: list[Sighting]) -> Checkout | None:
    for seen in sightings:
        with suppress(OSError, ValueError):
            if (found := find_checkout(Path(seen.folder))) and seen.is_of(found):
                return found
    return None
