"""Counts, over the spaces that the caller can enter."""

import os

from vault.access.call import Call
from vault.features import exposures
from vault.features.approvals.pending import visible_requests
from vault.features.capture.follower import Follower
from vault.features.capture.handlers import state as capture_state
from vault.features.projects.notes import project_notes
from vault.features.rules.review import count_rules
from vault.features.sessions.reading import session_spaces
from vault.governance.classification.paths import with_masked_paths
from vault.maintenance.backup.schedule import Backups
from vault.maintenance.gc.collector import Collector
from vault.maintenance.sync.syncer import Syncer
from vault.model.views import SpaceSummary
from vault.operations.base import Nothing
from vault.operations.status import Spaces, Status


def status(
    collector: Collector, syncer: Syncer, backups: Backups, follower: Follower, call: Call, request: Nothing
) -> Status:
    services = call.services
    space_ids = {space.id for space in call.gate.spaces()}
    counts = services.indexes.catalog.count_by_space(call.now)
    project_id = call.caller.project_id
    last_gc = collector.last_report
    sync = syncer.state()
    capture = capture_state(follower, call, request)
    problems = services.background.problems | services.db.problems
    if notice := exposures.exposure_notice(call.db):
        problems[exposures.PROBLEM] = notice
    state = Status(
        unlocked=True,
        pid=os.getpid(),
        nodes=sum(count for space_id, count in counts.items() if space_id in space_ids),
        unindexed=services.indexes.semantic.count_waiting(
            services.indexes.catalog.in_spaces({*space_ids, *session_spaces(call)})
        ),
        model=services.indexes.semantic.model_name,
        next_model=services.indexes.semantic.change.wanted,
        to_reembed=services.indexes.semantic.count_to_reembed(services.indexes.catalog.in_spaces(space_ids)),
        to_rescan=services.governance.sweep.left(services.classifier.fingerprint),
        pending=len(visible_requests(call)),
        project=services.graph.directory.name(project_id) if project_id else None,
        notes=project_notes(call),
        rules=count_rules(call),
        size_bytes=services.quota.used(),
        max_size_bytes=services.quota.limit,
        last_gc_at=last_gc.at if last_gc else None,
        last_gc=last_gc if call.caller.is_reviewer else None,
        sync=sync if sync.url else None,
        backup=backups.state(call.caller),
        capture=capture if capture.clients or capture.notes else None,
        problems=[f"{name}: {problem}" for name, problem in sorted(problems.items())] + syncer.problems(),
    )
    return with_masked_paths(services.classifier, state)


def spaces(call: Call, request: Nothing) -> Spaces:
    counts = call.indexes.catalog.count_by_space(call.now)
    memories = call.indexes.catalog.count_by_space(call.now, only_memories=True)
    summaries = [
        SpaceSummary(
            id=space.id,
            kind=space.kind,
            location=space.location,
            project=call.graph.project_name(space),
            name=space.name,
            nodes=counts.get(space.id, 0),
            memories=memories.get(space.id, 0),
        )
        for space in call.gate.spaces()
    ]
    return Spaces(spaces=sorted(summaries, key=lambda space: (space.project or "", space.kind, space.name)))
