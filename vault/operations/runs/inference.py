"""Rules that derive edges and findings from what a run graph holds."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Metadata, Name, Text
from vault.model.runs import GraphEdge, GraphNode
from vault.operations.base import Operation
from vault.operations.runs.findings import Classification
from vault.operations.runs.graphs import GraphRequest

_MOST_RULES = 50
_PATTERN = "Such as (finding:high)-[:found_in]->(A)-[:depends_on*1..3]->(B)"


def _edge_type(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name):
        raise ValueError("must be a word of letters, digits and underscores, such as risk_propagation")
    return name.lower()


class When(Request):
    pattern: Annotated[str, Field(description=_PATTERN)]
    condition: Annotated[str, Field(description="Such as B.metadata.public_api == true")] = ""


class EdgeToCreate(Request):
    type: Annotated[Id, AfterValidator(_edge_type)]
    source: Annotated[Id, Field(description="A variable of the pattern.")]
    target: Id


class FindingToCreate(Request):
    type: Annotated[Literal["finding"], BeforeValidator(lambda name: str(name).lower())] = "finding"
    label: Text
    classification: Classification | None = None
    metadata: Metadata = {}


class Then(Request):
    create_edge: EdgeToCreate | None = None
    create_finding: FindingToCreate | None = None

    @model_validator(mode="after")
    def _check_effect(self) -> Self:
        if not (self.create_edge or self.create_finding):
            raise ValueError("give create_edge, create_finding or both")
        return self


class InferenceRule(Request):
    name: Annotated[Name, Field(max_length=100)] = "unnamed"
    when: When
    then: Then


class InferRequest(GraphRequest):
    rules: Annotated[list[InferenceRule], Field(min_length=1, max_length=_MOST_RULES)]


class InferredEdge(GraphEdge):
    rule: str
    source_finding: str | None = omitted_if_empty(None)


class InferredFinding(GraphNode):
    derived_from: list[str]


class Inferences(Model):
    inferences_created: int
    new_edges: list[InferredEdge]
    new_findings: list[InferredFinding]
    unstored_edges: list[InferredEdge] = omitted_if_empty([])
    """They rest on restricted nodes, and would be seen by agents that may not read those."""
    warnings: list[str] = omitted_if_empty([])


INFER = Operation("graph.infer", InferRequest, Inferences, stepwise=True)
