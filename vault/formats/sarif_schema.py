"""The parts of SARIF 2.1 that Lockleaf reads. Whatever else a report holds is passed over."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, model_validator
from pydantic.alias_generators import to_camel

from vault.model.base import Model

_ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
Word = Annotated[str, _ANY_CASE]
Level = Annotated[Literal["error", "warning", "note", "none"], _ANY_CASE]


class SarifObject(Model):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class Message(SarifObject):
    text: str = ""
    markdown: str = ""
    id: str = ""
    arguments: list[str] = []


class Configuration(SarifObject):
    level: Level | None = None


class Named(SarifObject):
    name: str = ""


class Taxon(SarifObject):
    id: str = ""
    tool_component: Named = Named()


class Relationship(SarifObject):
    target: Taxon = Taxon()


class SarifRule(Named):
    id: str = ""
    short_description: Message = Message()
    relationships: list[Relationship] = []
    index: int = -1
    help_uri: str | None = None
    default_configuration: Configuration = Configuration()
    message_strings: dict[str, Message] = {}
    properties: dict[str, Any] = {}


class Component(SarifObject):
    name: str
    rules: list[SarifRule] = []
    global_message_strings: dict[str, Message] = {}


class SarifTool(SarifObject):
    driver: Component
    extensions: list[Component] = []


class ArtifactLocation(SarifObject):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class Artifact(SarifObject):
    location: ArtifactLocation = ArtifactLocation()


class Region(SarifObject):
    start_line: int | None = None
    snippet: Message = Message()


class PhysicalLocation(SarifObject):
    artifact_location: ArtifactLocation = ArtifactLocation()
    region: Region = Region()


class SarifLocation(SarifObject):
    physical_location: PhysicalLocation | None = None


class Suppression(SarifObject):
    status: Word = "accepted"


class Fix(SarifObject):
    description: Message = Message()


class SarifResult(SarifObject):
    message: Message = Message()
    rule_id: str = ""
    rule_index: int = -1
    rule: SarifRule = SarifRule()
    kind: Word = "fail"
    level: Level | None = None
    locations: list[SarifLocation] = []
    suppressions: list[Suppression] = []
    taxa: list[Taxon] = []
    fixes: list[Fix] = []
    fingerprints: dict[str, Any] = {}
    partial_fingerprints: dict[str, Any] = {}
    baseline_state: Word = "new"
    properties: dict[str, Any] = {}

    @property
    def is_open(self) -> bool:
        """Not a check that passed, nor one that was silenced or has been fixed."""
        is_silenced = bool(self.suppressions) and all(s.status == "accepted" for s in self.suppressions)
        return not (is_silenced or self.kind in ("pass", "notapplicable") or self.baseline_state == "absent")


class SarifRun(SarifObject):
    tool: SarifTool
    results: list[Any] = []
    """Each is checked by itself, so that a bad one costs no other."""
    artifacts: list[Artifact] = []
    original_uri_base_ids: dict[str, ArtifactLocation] = {}


def _check_version(version: str) -> str:
    if version.strip().split(".")[:2] != ["2", "1"]:
        raise ValueError("must be 2.1.0")
    return version


class Log(SarifObject):
    version: Annotated[str, AfterValidator(_check_version)]
    runs: list[SarifRun]
