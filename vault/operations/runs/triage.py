"""Giving findings a status, and importing an analyser's results so that they keep it."""

from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from vault import limits
from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id
from vault.model.triage import Status
from vault.operations.base import Operation
from vault.operations.importing import Problem
from vault.operations.runs.findings import AnyStatus, NewGraphNode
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


class ReportedResult(Request):
    line: int
    """Where it stands in the report."""
    finding: NewGraphNode
    fingerprint: Id | None = None
    code: Id | None = None
    """Hashes of the tool's own fingerprints, and of the line of source."""


class ImportResultsRequest(GraphRequest):
    results: Annotated[list[ReportedResult], Field(max_length=limits.REQUEST_ITEMS)]
    """All that the report has for each of their files."""


class ResultsImported(Model):
    imported: int
    duplicates: int
    statuses_kept: int
    still_reported: int
    """How many of them are marked fixed."""
    problems: list[Problem]


TRIAGE = Operation("graph.triage", TriageRequest, Triaged, stepwise=True)
IMPORT_RESULTS = Operation("graph.import_results", ImportResultsRequest, ResultsImported, stepwise=True)
