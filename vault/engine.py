"""An open vault: its parts, wired together. It holds the everyday key and no other."""

from functools import partial

from vault.access.call import Call
from vault.access.merging import drop_note
from vault.access.quota import Quota
from vault.access.services import Services
from vault.background import Background, log
from vault.clock import Clock
from vault.crypto.header_file import read_header
from vault.crypto.keys import EverydayKey, Purpose
from vault.features.approvals.expiry import expire_requests
from vault.features.capture import handlers as capture
from vault.features.capture.follower import Follower
from vault.features.handlers import feature_handlers
from vault.features.policy.recount import recount_step
from vault.features.policy.sweep import sweep_step
from vault.features.retention.corrections import end_corrections
from vault.files import make_private_folder
from vault.governance.governance import Governance
from vault.governance.presence import Presence
from vault.graph.audit_log import AuditLog
from vault.graph.checkouts import Checkouts
from vault.graph.feed import Feed
from vault.graph.graph import Graph
from vault.graph.injection_log import InjectionLog
from vault.home import Home
from vault.indexes.catalog import Catalog
from vault.indexes.corpus import Corpus
from vault.indexes.indexes import Indexes
from vault.indexes.semantic.index import LoadEmbedder
from vault.indexes.semantic.snapshot import VectorSnapshot
from vault.maintenance.backup import handlers as backup
from vault.maintenance.backup.file import is_backup_of
from vault.maintenance.backup.schedule import Backups, back_up_before_migration
from vault.maintenance.check import handlers as check
from vault.maintenance.gc import handlers as gc
from vault.maintenance.gc.collector import Collector
from vault.maintenance.status import handlers as status
from vault.maintenance.sync import handlers as sync
from vault.maintenance.sync.ledger import settle_identity
from vault.maintenance.sync.syncer import Syncer
from vault.model.caller import KEEPER
from vault.model.event_bus import EventBus
from vault.model.graph import Node
from vault.storage import crash_log
from vault.storage.key_switch import settle_keys
from vault.storage.migrations import STEPS, migrate


class Engine:
    def __init__(self, home: Home, key: EverydayKey, clock: Clock, load_embedder: LoadEmbedder) -> None:
        public = read_header(home).verified_public_keys(key)
        settle_keys(home)
        background = Background()
        frames = crash_log.frames_to_replay(home.database)
        db = crash_log.open_database(home.database, key.derive(Purpose.DATABASE), home.opened_mark)
        try:
            if crash_log.has_lost_writes(db, frames):
                background.report(crash_log.PROBLEM, crash_log.LOST_WRITES)
                log.error("%s: %s", crash_log.PROBLEM, crash_log.LOST_WRITES)
            migrate(db, STEPS, lambda: back_up_before_migration(db, home, key, clock()))
            make_private_folder(home.run)
            home.opened_mark.touch(0o600)
            with db.transaction():
                settle_identity(db, home, key)
                graph, events = Graph(db), EventBus()
                feed = Feed(db, events)
                governance = Governance(db, graph, clock)
                corpus = Corpus(db, graph, Catalog(db), governance)
                snapshot = VectorSnapshot(home.vector_snapshot, key.derive(Purpose.INDEX_SNAPSHOT))
                self.services = services = Services(
                    home=home,
                    db=db,
                    graph=graph,
                    checkouts=Checkouts(db, graph),
                    audit=AuditLog(db),
                    governance=governance,
                    indexes=Indexes(corpus, snapshot, load_embedder, background, events, clock),
                    quota=Quota(db, home, governance.policies),
                    feed=feed,
                    injections=InjectionLog(db, graph.nodes, feed),
                    presence=Presence(events, clock),
                    events=events,
                    background=background,
                    clock=clock,
                    public=public,
                    is_own_backup=lambda path: is_backup_of(path, key),
                )
                self.collector = Collector(services)
                self.sync = Syncer(services, key)
                self.backups = Backups(services, key)
                self.capture = Follower(services)
                if home.restored_mark.exists():
                    services.audit.append(clock(), "vault_restored", KEEPER.agent, None, None, {})
                    capture.stop_after_restore(Call(services, KEEPER))
            db.admit_readers()
        except BaseException:
            db.close()
            raise
        self.handlers = feature_handlers() | dict(
            backup.handlers(self.backups)
            + capture.handlers(self.capture)
            + check.handlers(key)
            + gc.handlers(self.collector)
            + status.handlers(self.collector, self.sync, self.backups, self.capture)
            + sync.handlers(self.sync)
        )
        graph.watchers += [
            self._drop_grants,
            self.sync.tracker.watch,
            self.capture.watch,
            partial(drop_note, db),
        ]
        self._start_workers()

    def close(self) -> None:
        self.services.background.stop()
        try:
            self.services.indexes.semantic.save_snapshot()
        finally:
            self.services.db.close()

    def _start_workers(self) -> None:
        services, background = self.services, self.services.background
        # In a new vault this finishes both passes, and with them the gate's own scan of each read.
        sweep_step(services)
        recount_step(services)
        services.indexes.semantic.start()
        services.indexes.communities.start()
        background.start("approvals", self._expire_requests, idle_seconds=1)
        background.start("countdowns", self._restart_countdowns, idle_seconds=1)
        background.start("corrections", partial(end_corrections, services), idle_seconds=1)
        background.start("policy", self._apply_rules, idle_seconds=60)
        background.start("gc", self.collector.run_if_due, idle_seconds=1)
        self.sync.start()
        self.backups.start()
        self.capture.follow()

    def _apply_rules(self) -> bool:
        # During an exchange, a memory may be here before the clearance or correction that follows it.
        return not self.sync.is_busy and (sweep_step(self.services) or recount_step(self.services))

    def _restart_countdowns(self) -> bool:
        self.services.db.flush()
        return False

    def _expire_requests(self) -> bool:
        with self.services.db.transaction():
            expire_requests(Call(self.services, KEEPER))
        return False

    def _drop_grants(self, old: Node | None, new: Node | None) -> None:
        is_rotated = old and new and new.sealed and new.superseded_at and not old.superseded_at
        if old is not None and (new is None or new.hidden or is_rotated):
            self.services.db.on_commit(partial(self.services.governance.approvals.drop_opened, old.id))
