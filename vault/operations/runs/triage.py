"""Giving findings a status."""

from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from vault import limits
from vault.model.base import Model, omitted_if_empty
from vault.model.fields import Id
from vault.model.triage import Status
from vault.operations.base import Operation
from vault.operations.runs.findings import AnyStatus
from vault.operations.runs.graphs import GraphRequest

LONGEST_NOTE = 1000


class TriageRequest(GraphRequest):
    ids: Annotated[list[Id], Field(min_length=1, max_length=limits.REQUEST_ITEMS)]
    status: AnyStatus
    note: Annotated[str | None, Field(max_length=LONGEST_NOTE)] = None
    """Without one, a finding keeps its note only if its status stays."""
    still_reported: SkipJsonSchema[bool] = False
    """Lets an undo put that sign back."""


class EarlierStatus(Model):
    ids: list[str]
    status: Status
    note: str = omitted_if_empty("")
    still_reported: bool = omitted_if_empty(False)


class Triaged(Model):
    graph_id: str
    status: Status
    updated: int
    unchanged: int
    previous: list[EarlierStatus]
    """Of those that were updated. Each is the request that takes it back."""
    warnings: list[str] = omitted_if_empty([])


TRIAGE = Operation("graph.triage", TriageRequest, Triaged, stepwise=True)
