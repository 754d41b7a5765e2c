"""Reads a pipeline file: its KnowledgeCurator nodes in full, and of the others only their order."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from vault.errors import Invalid
from vault.formats.yaml_file import Path, YamlDocument, read_yaml
from vault.model.base import Request, describe_problem
from vault.model.fields import Id, Name
from vault.model.graph import GraphSettings
from vault.operations.export import ExportGraphRequest, SynthesizeRequest
from vault.operations.runs.graphs import CreateGraphRequest

RequestT = TypeVar("RequestT", bound=Request)

_CURATOR = "knowledgecurator"
_EXPORT_KEYS = {"format", "filters", "layout", "output_path", "overwrite", "include_restricted"}
_EXPORT_KEYS |= {"approval_token", "reason", "wait_seconds"}
_WORD_KEYS = ("action", "dedup_strategy", "output_format")
_ONLY_DESCRIBES = {
    "storage_path": "every graph is inside the encrypted vault",
    "merge_interval_seconds": "agents see each other's writes at once",
}


class _Node(Request):
    model_config = ConfigDict(extra="ignore")

    id: Id
    type: Id
    depends_on: list[Id] = []
    config: dict[Any, Any] = {}


class _Pipeline(Request):
    model_config = ConfigDict(extra="ignore")

    name: Annotated[str, BeforeValidator(str)] | None = None
    nodes: Annotated[list[_Node], Field(min_length=1)]


class _Curator(Request):
    action: Literal["maintain", "synthesize", "export"] = "maintain"
    output_format: Name = "structured"
    storage_path: Name | None = None
    merge_interval_seconds: Annotated[float, Field(ge=0)] | None = None


@dataclass(frozen=True)
class PipelineStep:
    id: str
    place: str
    action: str
    graph_id: str
    create: CreateGraphRequest | None
    then: SynthesizeRequest | ExportGraphRequest | None


class Pipeline:
    def __init__(self, text: str, name: str) -> None:
        """Checks the whole file, so that a mistake in it changes nothing."""
        documents = read_yaml(text, name, list_key="nodes")
        if len(documents) != 1:
            fault = "holds several YAML documents" if documents else "is empty"
            raise Invalid(f"{name}: {fault}; give one pipeline, with a list of nodes")
        self._document = documents[0]
        pipeline = _parse(_Pipeline, self._document.data, self._document, ())
        self.name = pipeline.name
        self.steps: list[PipelineStep] = []
        self.others: list[str] = []
        self._nodes = pipeline.nodes
        for number in self._order():
            if "".join(filter(str.isalpha, self._nodes[number].type.lower())) == _CURATOR:
                self.steps.append(self._step(number))
            else:
                self.others.append(self._nodes[number].id)
        if not self.steps:
            raise Invalid(
                f"{self._document.place(['nodes'])}: no node has the type KnowledgeCurator; add one"
            )

    def notes(self) -> Iterator[str]:
        graph_ids = {step.graph_id for step in self.steps}
        for number, node in enumerate(self._nodes):
            notes = {key: f"only describes: {why}" for key, why in _ONLY_DESCRIBES.items()}
            if node.id in self.others:
                is_known = str(node.config.get("knowledge_graph")) in graph_ids
                notes = {} if is_known else {"knowledge_graph": "is no KnowledgeCurator's graph_id here"}
            for key in filter(node.config.__contains__, notes):
                yield f"{self._document.place(('nodes', number, 'config', key))}: {key} {notes[key]}."

    def _order(self) -> list[int]:
        numbers: dict[str, int] = {}
        for number, node in enumerate(self._nodes):
            if numbers.setdefault(node.id.casefold(), number) != number:
                raise self._error((number, "id"), "id: another node has this one; rename either")
        sorter = TopologicalSorter[int](dict.fromkeys(numbers.values(), ()))
        for number, node in enumerate(self._nodes):
            for place, needed in enumerate(map(str.casefold, node.depends_on)):
                if needed not in numbers:
                    raise self._error((number, "depends_on", place), "depends_on: no node has that id")
                sorter.add(number, numbers[needed])
        try:
            return list(sorter.static_order())
        except CycleError as cycle:
            message = "depends_on: leads back to this node; break the cycle"
            raise self._error((min(cycle.args[1]), "depends_on"), message) from None

    def _step(self, number: int) -> PipelineStep:
        node, path = self._nodes[number], ("nodes", number, "config")
        config = {
            str(key): value.strip().lower() if key in _WORD_KEYS and isinstance(value, str) else value
            for key, value in node.config.items()
        }

        def parse(model: type[RequestT], values: dict[str, Any]) -> RequestT:
            return _parse(model, values, self._document, path)

        curator = parse(_Curator, {key: config.pop(key) for key in _Curator.model_fields if key in config})
        export = {
            key: config.pop(key) for key in _EXPORT_KEYS if key in config and curator.action == "export"
        }
        create = parse(CreateGraphRequest, config)
        graph = {"graph_id": create.graph_id}
        report = parse(SynthesizeRequest, graph | {"output_format": curator.output_format})
        then: SynthesizeRequest | ExportGraphRequest | None = None
        if curator.action == "synthesize":
            then = report
        elif curator.action == "export":
            if report.output_format == "markdown" and "format" not in export:
                message = "output_format: an export is structured or graphml; for markdown, use synthesize"
                raise self._error((number, "config", "output_format"), message)
            default = {"format": "graphml" if report.output_format == "graphml" else "json"}
            then = parse(ExportGraphRequest, graph | default | export)
        # A node that only reports must not hide a mistyped graph_id behind a new, empty graph.
        creates = then is None or any(key in config for key in GraphSettings.model_fields)
        place = self._document.place(("nodes", number))
        return PipelineStep(
            node.id, place, curator.action, create.graph_id, create if creates else None, then
        )

    def _error(self, path: Path, message: str) -> Invalid:
        return Invalid(f"{self._document.place(('nodes', *path))}: {message}")


def _parse(model: type[RequestT], values: dict[str, Any], document: YamlDocument, path: Path) -> RequestT:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = error.errors(include_input=False)[:5]
        described = (f"{document.place((*path, *p['loc']))}: {describe_problem(p)}" for p in problems)
        raise Invalid("; ".join(described)) from None
