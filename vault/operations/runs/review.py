"""The reviewer's pages of a run graph. Browsing does not count as a use of the graph."""

from typing import Annotated

from pydantic import Field

from vault.model.base import Model, Request
from vault.model.fields import Id, Name, Text
from vault.model.review import CoveredFile, FindingGroup, Grouping, ListedFinding, ListedGraph
from vault.model.triage import Status
from vault.operations.base import Nothing, Operation
from vault.operations.export import Exported
from vault.operations.retention import LONGEST_PAGE


class ListedGraphs(Model):
    graphs: list[ListedGraph]
    """Of every project, the most recently used first."""


class GraphPage(Request):
    space: Id
    words: Name | None = None
    limit: Annotated[int, Field(ge=1, le=LONGEST_PAGE)] = 50
    cursor: Text | None = None


class FindingsRequest(GraphPage):
    group: Name | None = None
    status: Status | None = None
    """A fixed finding that is still reported counts as open too."""
    tool: Name | None = None
    rule: Name | None = None
    within: dict[Grouping, str] = {}
    by: Grouping | None = None
    """The reply has groups in place of findings."""


class OneFinding(Request):
    id: Text


class FindingsPage(Model):
    findings: list[ListedFinding]
    groups: list[FindingGroup]
    total: int
    counts: dict[str, int]
    """The whole graph's open findings, by severity."""
    triaged: int
    folders: list[str]
    """Where its project has been seen on this machine, the caller's own checkout first."""
    next_cursor: str | None


class CoveragePage(Model):
    files: list[CoveredFile]
    total: int
    covered: int
    skipped: int
    folders: list[str]
    next_cursor: str | None


class SaveReportRequest(Request):
    space: Id
    output_path: Name | None = None
    overwrite: bool = False


LIST_GRAPHS = Operation("review.graphs", Nothing, ListedGraphs, reviewer_only=True)
LIST_FINDINGS = Operation("review.findings", FindingsRequest, FindingsPage, reviewer_only=True)
SHOW_FINDING = Operation("review.finding", OneFinding, ListedFinding, reviewer_only=True)
LIST_COVERAGE = Operation("review.coverage", GraphPage, CoveragePage, reviewer_only=True, stepwise=True)
SAVE_REPORT = Operation("review.save_report", SaveReportRequest, Exported, reviewer_only=True, stepwise=True)
