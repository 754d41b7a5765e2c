"""Counts, over the spaces that the caller can enter."""

import os

from vault.call import Call
from vault.governance.approvals.listing import visible_requests
from vault.governance.classification import exposures
from vault.governance.classification.paths import with_masked_paths
from vault.model.views import SpaceSummary
from vault.operations.base import Nothing
from vault.operations.status import Spaces, Status
from vault.projects.notes import project_notes


def status(call: Call, request: Nothing) -> Status:
    engine = call.engine
    space_ids = {space.id for space in call.gate.spaces()}
    counts = engine.catalog.count_by_space(call.now)
    project_id = call.caller.project_id
    last_gc = engine.collector.last_report
    sync = engine.sync.state()
    problems = engine.background.problems | engine.db.problems
    if notice := exposures.exposure_notice(call.db):
        problems[exposures.PROBLEM] = notice
    state = Status(
        unlocked=True,
        pid=os.getpid(),
        nodes=sum(count for space_id, count in counts.items() if space_id in space_ids),
        unindexed=engine.semantic.count_waiting(engine.catalog.in_spaces(space_ids)),
        model=engine.semantic.model_name,
        next_model=engine.semantic.change.wanted,
        to_reembed=engine.semantic.count_to_reembed(engine.catalog.in_spaces(space_ids)),
        to_rescan=engine.sweep.left(engine.classifier.fingerprint),
        pending=len(visible_requests(call)),
        project=engine.graph.directory.name(project_id) if project_id else None,
        notes=project_notes(call),
        size_bytes=engine.room.used(),
        max_size_bytes=engine.room.limit,
        last_gc_at=last_gc.at if last_gc else None,
        last_gc=last_gc if call.caller.is_reviewer else None,
        sync=sync if sync.url else None,
        backup=engine.backups.state(call.caller),
        problems=[f"{name}: {problem}" for name, problem in sorted(problems.items())]
        + engine.sync.problems(),
    )
    return with_masked_paths(engine.classifier, state)


def spaces(call: Call, request: Nothing) -> Spaces:
    counts = call.engine.catalog.count_by_space(call.now)
    memories = call.engine.catalog.count_by_space(call.now, only_memories=True)
    summaries = [
        SpaceSummary(
            id=space.id,
            kind=space.kind,
            location=space.location,
            project=call.engine.graph.project_name(space),
            name=space.name,
            nodes=counts.get(space.id, 0),
            memories=memories.get(space.id, 0),
        )
        for space in call.gate.spaces()
    ]
    return Spaces(spaces=sorted(summaries, key=lambda space: (space.project or "", space.kind, space.name)))
