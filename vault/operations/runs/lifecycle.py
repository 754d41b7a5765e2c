"""Listing and ending runs, and asking how a run graph is isolated and how long it lasts."""

from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field

from vault.model.base import Model, Request, omitted_if_empty
from vault.model.caller import Label
from vault.model.fields import Id
from vault.model.policy.run_graphs import IsolationMode
from vault.model.runs import ExpiryCause, GraphSummary, RunSummary
from vault.operations.base import Nothing, Operation
from vault.operations.runs.graphs import GraphRequest


class Runs(Model):
    runs: list[RunSummary]
    """The most recently used first."""


class EndRunRequest(Request):
    run_id: Label | None = None
    """The caller's own, if none is named."""
    project_id: Id | None = None
    """Lets the reviewer end another project's run."""
    outside_projects: bool = False
    """Lets the reviewer end a run that belongs to no project."""


class KeptGraph(Model):
    graph_id: str
    reason: str


class RunEnded(Model):
    run_id: str
    deleted: list[str]
    kept: list[KeptGraph]


class VerifyIsolationRequest(GraphRequest):
    run_id: Annotated[Label | None, Field(description="The run that you believe you are in.")] = None
    expected_policy: IsolationMode | None = None
    reject_if_contaminated: Annotated[bool, Field(description="Fail if it holds another run's data.")] = False


class IsolationReport(Model):
    graph_id: str
    run_id: str
    policy: IsolationMode
    isolated: bool
    """Nothing is amiss: `problems` is empty."""
    contaminated: bool
    other_runs: list[str]
    inherits_from: str | None
    problems: list[str]
    ast_risk_ids: list[str] = omitted_if_empty([])


class RetentionStatusRequest(GraphRequest):
    include_expiring_soon: bool = True
    expiry_horizon_days: Annotated[int, Field(ge=0, le=36_500)] = 7


class RetentionStatus(Model):
    """Also holds `nodes_expiring_within_N_days`, named after the request's horizon."""

    model_config = ConfigDict(extra="allow")

    graph_id: str
    created_at: datetime
    last_accessed_at: datetime
    retention_policy: str
    expires_at: datetime | None
    """The end of that level's period, counted from the graph's creation."""
    restricted_nodes_count: int
    restricted_earliest_expiry: datetime | None
    purge_scheduled: bool
    graph_expires_at: datetime | None
    graph_expiry_cause: ExpiryCause | None
    ast_risk_id: str | None = omitted_if_empty(None)


LIST_RUNS = Operation("runs.list", Nothing, Runs, stepwise=True)
END_RUN = Operation("runs.end", EndRunRequest, RunEnded, stepwise=True)
KEEP_GRAPH = Operation("runs.keep", GraphRequest, GraphSummary, reviewer_only=True)
VERIFY_ISOLATION = Operation("graph.verify_isolation", VerifyIsolationRequest, IsolationReport)
RETENTION_STATUS = Operation("graph.retention_status", RetentionStatusRequest, RetentionStatus)
