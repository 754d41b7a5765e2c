"""The policy of an open vault, and the parts that apply it."""

from vault.clock import Clock
from vault.governance.approval_queue import ApprovalQueue
from vault.governance.classification.classifier import Classifier
from vault.governance.classification.clearances import Clearances
from vault.governance.lifetimes.countdown import Countdown
from vault.governance.lifetimes.run_graphs import Lifetimes
from vault.governance.lifetimes.uptime import Uptime
from vault.governance.policy.store import PolicyStore
from vault.governance.seen_reads import SeenReads
from vault.governance.supervisor import Supervisor
from vault.graph.graph import Graph
from vault.model.policy import Policy
from vault.storage.database import Database
from vault.storage.node_scan import NodeScan


class Governance:
    def __init__(self, db: Database, graph: Graph, clock: Clock) -> None:
        self._ids = graph.ids
        self.policies = PolicyStore(db, graph.log)
        self.clearances = Clearances(db, graph.log, graph.ids)
        self.supervisor = Supervisor(self.policies, graph)
        self.countdown = Countdown(self.policies, graph, Uptime(db, self.policies, clock))
        self.lifetimes = Lifetimes(db, graph, self.policies, self.countdown)
        self.approvals = ApprovalQueue()
        self.seen_reads = SeenReads()
        self.sweep = NodeScan(db, "classification")
        self.recounting = NodeScan(db, "retention")
        self._classifier = Classifier(self.policy, graph.ids, self.clearances)

    @property
    def policy(self) -> Policy:
        return self.policies.current

    @property
    def classifier(self) -> Classifier:
        # Another thread may replace it meanwhile, with one for an earlier policy.
        classifier = self._classifier
        if classifier.policy is not self.policy:
            classifier = self._classifier = Classifier(self.policy, self._ids, self.clearances)
        return classifier
