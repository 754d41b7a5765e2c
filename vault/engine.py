"""An open vault: its parts, wired together. It holds the everyday key and no other."""

from dataclasses import replace
from functools import partial

from vault.background import Background, log
from vault.backup.schedule import Backups, back_up_before_migration
from vault.call import KEEPER, Call, Caller
from vault.clock import Clock
from vault.crypto.header_file import read_header
from vault.crypto.keys import EverydayKey, Purpose
from vault.events import EventBus
from vault.files import make_private_folder
from vault.governance.approvals.expiry import expire_requests
from vault.governance.approvals.queue import ApprovalQueue
from vault.governance.audit.log import AuditLog
from vault.governance.audit.windows import Windows
from vault.governance.classification.classifier import Classifier
from vault.governance.classification.clearances import Clearances
from vault.governance.classification.sweep import sweep_step
from vault.governance.collection.collector import Collector
from vault.governance.collection.merging import drop_note
from vault.governance.collection.room import Room
from vault.governance.policy.store import PolicyStore
from vault.governance.retention.corrections import Corrections
from vault.governance.retention.countdown import Countdown
from vault.governance.retention.recount import recount_step
from vault.governance.supervisor import Supervisor
from vault.graph.checkouts import Checkouts
from vault.graph.graph import Graph
from vault.home import Home
from vault.model.caller import Identity
from vault.model.graph import DEFAULT_RUN, Node
from vault.model.policy import Policy
from vault.overview.presence import Presence
from vault.retrieval.catalog import Catalog
from vault.retrieval.communities.index import Communities
from vault.retrieval.keyword_index import KeywordIndex
from vault.retrieval.links import Links
from vault.retrieval.semantic.index import LoadEmbedder, SemanticIndex
from vault.rotation.switch import settle_keys
from vault.runs.lifetimes import Lifetimes
from vault.storage import crash_log
from vault.storage.changes import Author
from vault.storage.migrations import STEPS, migrate
from vault.storage.walk import Walk
from vault.sync.ledger import settle_identity
from vault.sync.syncer import Syncer


class Engine:
    def __init__(self, home: Home, key: EverydayKey, clock: Clock, load_embedder: LoadEmbedder) -> None:
        self.home = home
        self.key = key
        self.clock = clock
        self.public = read_header(home).verified_public_keys(key)
        settle_keys(home)
        self.events = EventBus()
        self.presence = Presence(self.events, clock)
        self.background = Background()
        self.approvals = ApprovalQueue()
        self.windows = Windows()
        self.supervisor = Supervisor(self)
        self.countdown = Countdown(self)
        self.room = Room(self)
        frames = crash_log.frames_to_replay(home.database)
        self.db = crash_log.open_database(home.database, key.derive(Purpose.DATABASE), home.opened_mark)
        try:
            if crash_log.has_lost_writes(self.db, frames):
                self.background.problems[crash_log.PROBLEM] = crash_log.LOST_WRITES
                log.error("%s: %s", crash_log.PROBLEM, crash_log.LOST_WRITES)
            migrate(self.db, STEPS, partial(back_up_before_migration, self))
            make_private_folder(home.run)
            home.opened_mark.touch(0o600)
            with self.db.transaction():
                settle_identity(self.db, home, key)
                self.audit = AuditLog(self.db)
                self.graph = Graph(self.db)
                self.checkouts = Checkouts(self.db, self.graph)
                self.policy_store = PolicyStore(self.db, self.graph.log)
                self.lifetimes = Lifetimes(self)
                self.clearances = Clearances(self.db, self.graph.log, self.graph.ids)
                self._classifier = Classifier(self.policy, self.graph.ids, self.clearances)
                self.sweep = Walk(self.db, "classification")
                self.recounting = Walk(self.db, "retention")
                self.catalog = Catalog(self.db)
                self.corrections = Corrections(self)
                self.links = Links(self.db)
                self.keywords = KeywordIndex(self)
                self.semantic = SemanticIndex(self, load_embedder)
                self.communities = Communities(self)
                self.collector = Collector(self)
                self.sync = Syncer(self)
                self.backups = Backups(self)
                if home.restored_mark.exists():
                    self.audit.append(clock(), "vault_restored", KEEPER.agent, None, None, {})
        except BaseException:
            self.db.close()
            raise
        self.graph.edges.watchers += [self.links.watch, self.communities.watch_edge]
        self.graph.watchers += [
            self.catalog.watch,
            self.corrections.watch,
            self.keywords.watch,
            self.semantic.watch,
            self.communities.watch,
            self._drop_grants,
            self.sync.watch,
            partial(drop_note, self.db),
        ]
        # In a new vault this finishes both passes, and with them the gate's own scan of each read.
        sweep_step(self)
        recount_step(self)
        self.semantic.start()
        self.communities.start()
        self.background.start("approvals", self._expire_requests, idle_seconds=1)
        self.background.start("corrections", self.corrections.settle, idle_seconds=1)
        self.background.start("policy", self._apply_rules, idle_seconds=60)
        self.background.start("gc", self.collector.run_if_due, idle_seconds=1)
        self.sync.start()
        self.backups.start()

    @property
    def policy(self) -> Policy:
        return self.policy_store.current

    @property
    def classifier(self) -> Classifier:
        # Another thread may replace it meanwhile, with one for an earlier policy.
        classifier = self._classifier
        if classifier.policy is not self.policy:
            classifier = self._classifier = Classifier(self.policy, self.graph.ids, self.clearances)
        return classifier

    def caller_for(self, identity: Identity) -> Caller:
        agent = self.classifier.masked(identity.agent)
        run = self.classifier.masked(identity.run or DEFAULT_RUN)
        caller = Caller(
            agent,
            identity.ticket,
            run=run,
            checkout=identity.checkout,
            folder=identity.folder,
            window=identity.window,
            zone=identity.zone,
            stays_connected=identity.stays_connected,
        )
        return self.placed(caller)

    def placed(self, caller: Caller) -> Caller:
        """The caller in its projects as they stand, so that a merge or a detachment reaches it at once."""
        if caller.placed_at == self._projects_version():
            return caller
        with self.db.transaction():
            checkout = caller.checkout
            if checkout is None and caller.folder:
                checkout = self.checkouts.detached_around(caller.folder)
            found = self.checkouts.recognise(Author(caller.agent, self.clock()), checkout) if checkout else []
            project_ids = self.graph.directory.members(*found)
            return replace(
                caller, checkout=checkout, project_ids=project_ids, placed_at=self._projects_version()
            )

    def _projects_version(self) -> tuple[int, int]:
        return self.graph.projects.version, self.graph.decisions.version

    def close(self) -> None:
        self.background.stop()
        try:
            self.semantic.save_snapshot()
        finally:
            self.db.close()

    def _apply_rules(self) -> bool:
        # During an exchange, a memory may be here before the clearance or correction that follows it.
        return not self.sync.is_busy and (sweep_step(self) or recount_step(self))

    def _expire_requests(self) -> bool:
        with self.db.transaction():
            expire_requests(Call(self, KEEPER))
        return False

    def _drop_grants(self, old: Node | None, new: Node | None) -> None:
        if old is not None and (new is None or new.hidden):
            self.db.on_commit(partial(self.approvals.drop_opened, old.id))
