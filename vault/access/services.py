"""The parts of an open vault that a feature may use. None of them hands out a secret key."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from vault.access.quota import Quota
from vault.background import Background
from vault.clock import Clock
from vault.crypto.header import PublicKeys
from vault.governance.classification.classifier import Classifier
from vault.governance.governance import Governance
from vault.governance.presence import Presence
from vault.graph.audit_log import AuditLog
from vault.graph.checkouts import Checkouts
from vault.graph.feed import Feed
from vault.graph.graph import Graph
from vault.graph.injection_log import InjectionLog
from vault.home import Home
from vault.indexes.indexes import Indexes
from vault.model.event_bus import EventBus
from vault.model.policy import Policy
from vault.storage.database import Database


@dataclass(frozen=True)
class Services:
    home: Home
    db: Database
    graph: Graph
    checkouts: Checkouts
    audit: AuditLog
    governance: Governance
    indexes: Indexes
    quota: Quota
    feed: Feed
    injections: InjectionLog
    presence: Presence
    events: EventBus
    background: Background
    clock: Clock
    public: PublicKeys
    is_own_backup: Callable[[Path], bool]

    @property
    def policy(self) -> Policy:
        return self.governance.policy

    @property
    def classifier(self) -> Classifier:
        return self.governance.classifier
