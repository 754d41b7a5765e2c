"""An open vault: its parts, wired together. It holds the everyday key and no other."""

from functools import partial

from vault.background import Background
from vault.call import KEEPER, Call, Caller
from vault.clock import Clock
from vault.crypto.header_file import read_header
from vault.crypto.keys import EverydayKey, Purpose
from vault.events import EventBus
from vault.governance.approvals.expiry import expire_requests
from vault.governance.approvals.queue import ApprovalQueue
from vault.governance.audit.log import AuditLog
from vault.governance.classification.screening import Classifier
from vault.governance.retention.countdown import Countdown
from vault.governance.supervisor import Supervisor
from vault.graph.graph import Graph
from vault.graph.projects import recognise
from vault.home import Home
from vault.model.caller import Identity
from vault.model.graph import Node
from vault.retrieval.catalog import Catalog
from vault.retrieval.keyword_index import KeywordIndex
from vault.retrieval.semantic_index import LoadEmbedder, SemanticIndex
from vault.storage.changes import Author
from vault.storage.database import Database
from vault.storage.migrations import migrate


class Engine:
    def __init__(self, home: Home, key: EverydayKey, clock: Clock, load_embedder: LoadEmbedder) -> None:
        self.home = home
        self.key = key
        self.clock = clock
        self.public = read_header(home).verified_public_keys(key)
        self.events = EventBus()
        self.background = Background()
        self.approvals = ApprovalQueue()
        self.classifier = Classifier()
        self.supervisor = Supervisor()
        self.countdown = Countdown()
        self.db = Database(home.database, key.derive(Purpose.DATABASE))
        try:
            migrate(self.db)
            with self.db.transaction():
                self.audit = AuditLog(self.db)
                self.graph = Graph(self.db)
                self.catalog = Catalog(self.db, self.graph)
                self.keywords = KeywordIndex(self.db, self.graph)
                self.semantic = SemanticIndex(self, load_embedder)
        except BaseException:
            self.db.close()
            raise
        self.graph.watchers += [
            self.catalog.watch,
            self.keywords.watch,
            self.semantic.watch,
            self._drop_grants,
        ]
        self.semantic.start()
        self.background.start("approvals", self._expire_requests, idle_seconds=1)

    def caller_for(self, identity: Identity) -> Caller:
        agent = self.classifier.masked(identity.agent)
        projects = []
        if identity.checkout is not None:
            with self.db.transaction():
                projects = recognise(self.db, self.graph, Author(agent, self.clock()), identity.checkout)
        return Caller(agent, identity.ticket, tuple(project.id for project in projects))

    def close(self) -> None:
        self.background.stop()
        try:
            self.semantic.save_snapshot()
        finally:
            self.db.close()

    def _expire_requests(self) -> bool:
        with self.db.transaction():
            expire_requests(Call(self, KEEPER))
        return False

    def _drop_grants(self, old: Node | None, new: Node | None) -> None:
        if old is not None and (new is None or new.hidden):
            self.db.on_commit(partial(self.approvals.drop_opened, old.id))
