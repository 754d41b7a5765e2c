"""The policy. Each key changes behaviour, or is marked `OnlyDescribes`; an unknown key is an error."""

from vault.model.policy.backup import BackupRules
from vault.model.policy.base import PolicySection, Word
from vault.model.policy.classification import DataClassification, LevelRules, PiiSecretFilter
from vault.model.policy.retrieval import Retrieval
from vault.model.policy.run_graphs import ExportPolicy, GraphIsolation, KnowledgeFusion
from vault.model.policy.supervision import AgentRules, Effect, Supervision
from vault.model.policy.upkeep import GarbageCollection, KeeperRules, RetentionRules, TemporalRetention
from vault.model.vocabulary import Level

EVERY_OTHER_AGENT = "*"
_UNRESTRICTED = AgentRules()


class Policy(PolicySection):
    data_classification: DataClassification = DataClassification()
    pii_secret_filter: PiiSecretFilter = PiiSecretFilter()
    supervisor: Supervision = Supervision()
    agents: dict[Word, AgentRules] = {}
    global_writes: Effect = "allow"
    temporal_retention: TemporalRetention = TemporalRetention()
    retrieval: Retrieval = Retrieval()
    gc: GarbageCollection = GarbageCollection()
    backup: BackupRules = BackupRules()
    keeper: KeeperRules = KeeperRules()
    export_policy: ExportPolicy = ExportPolicy()
    graph_isolation: GraphIsolation = GraphIsolation()
    knowledge_fusion: KnowledgeFusion = KnowledgeFusion()

    def level(self, level: Level) -> LevelRules:
        return next(rules for rules in self.data_classification.levels if rules.name is level)

    def retention(self, level: Level) -> RetentionRules:
        return next(rules for rules in self.temporal_retention.policies if rules.classification is level)

    def agent(self, name: str) -> AgentRules:
        """An agent's rules. Its name matches in any letter case."""
        if not self.agents:
            return _UNRESTRICTED
        by_name = {known.casefold(): rules for known, rules in self.agents.items()}
        return by_name.get(name.casefold()) or by_name.get(EVERY_OTHER_AGENT, _UNRESTRICTED)
