"""Gives back the room that deletions left. It changes no memory, and starts over if it is cut short."""

import numpy as np

from vault.maintenance.gc.gc_pass import GcPass, Steps
from vault.storage.database import Database

_DELETIONS_SEEN = "gc:compacted_deletions"
_PAGES_A_STEP = 32


def compact(gc_pass: GcPass) -> Steps:
    services, db = gc_pass.services, gc_pass.services.db
    with db.transaction(durable=False):
        deletions = db.value("SELECT count(*) FROM tombstones")
        fresh = deletions - (db.local(_DELETIONS_SEEN) or 0)
        if gc_pass.report.dry_run:
            fresh += gc_pass.report.expired.get("deleted", 0)
        share = fresh / max(fresh + int(np.count_nonzero(services.indexes.catalog.label)), 1)
        is_cramped = services.quota.used() + db.free_bytes() > services.quota.limit
        gc_pass.report.compacted = share >= services.policy.gc.compact_after_share or (
            fresh > 0 and is_cramped
        )
        before = db.size_bytes()
    if gc_pass.report.dry_run or not gc_pass.report.compacted:
        return
    yield from _merge_keyword_segments(db)
    yield from _vacuum(db)
    services.indexes.semantic.rebuild()
    with db.transaction(durable=False):
        db.set_local(_DELETIONS_SEEN, deletions)
        gc_pass.report.freed_bytes = max(before - db.size_bytes(), 0)
        db.scrub_on_commit()


def _merge_keyword_segments(db: Database) -> Steps:
    # To FTS5 a negative count begins a merge of all segments, and a positive one carries it on.
    pages, changes = -_PAGES_A_STEP, 2
    while changes >= 2:
        with db.transaction(durable=False):
            before = db.value("SELECT total_changes()")
            db.execute("INSERT INTO node_terms (node_terms, rank) VALUES ('merge', ?)", (pages,))
            changes = db.value("SELECT total_changes()") - before
        pages = _PAGES_A_STEP
        yield


def _vacuum(db: Database) -> Steps:
    while True:
        with db.transaction(durable=False):
            free = db.free_bytes()
            db.rows(f"PRAGMA incremental_vacuum({_PAGES_A_STEP})")
            if db.free_bytes() >= free:
                return
        yield
