"""Connected agents and activity over time. Both cover every project, so only the reviewer gets them."""

from typing import Annotated

from pydantic import Field

from vault.model.base import Model, Request
from vault.model.fields import Id
from vault.model.overview import Activity, SeenAgent
from vault.operations.base import Nothing, Operation


class SeenAgents(Model):
    agents: list[SeenAgent]
    """The connected ones first, then the last few that left."""


class ActivityRequest(Request):
    space: Id | None = None
    steps: Annotated[int, Field(ge=1, le=200)] = 24
    step_hours: Annotated[int, Field(ge=1, le=168)] = 1


AGENTS = Operation("agents", Nothing, SeenAgents, reviewer_only=True, only_reads=True)
ACTIVITY = Operation("activity", ActivityRequest, Activity, reviewer_only=True, only_reads=True)
