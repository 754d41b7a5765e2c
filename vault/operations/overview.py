"""Connected agents. They are of every project, so only the reviewer gets them."""

from vault.model.base import Model
from vault.model.overview import SeenAgent
from vault.operations.base import Nothing, Operation


class SeenAgents(Model):
    agents: list[SeenAgent]
    """The connected ones first, then the last few that left."""


AGENTS = Operation("agents", Nothing, SeenAgents, reviewer_only=True, only_reads=True)
