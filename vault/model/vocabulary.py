"""The fixed sets of names. Any letter case is understood."""

from enum import StrEnum
from typing import Self

_ALIASES = {"internal": "normal", "restricted": "sensitive"}


class Choice(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        spelling = str(value).strip().lower()
        return next((member for member in cls if member in (spelling, _ALIASES.get(spelling))), None)


class RankedChoice(Choice):
    """Names in order, from least to most. Compare by `rank`: `<` would compare the spelling."""

    @property
    def rank(self) -> int:
        return list(type(self).__members__).index(self.name)


class Level(RankedChoice):
    PUBLIC = "public"
    NORMAL = "normal"
    SENSITIVE = "sensitive"
    SECRET = "secret"


def strictest(*levels: Level) -> Level:
    return max(levels, key=lambda level: level.rank)


class Severity(RankedChoice):
    INFO = "info"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


class Tier(Choice):
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    REFLECTION = "reflection"
    GRAPH = "graph"
    PROCEDURAL = "procedural"


class NodeType(Choice):
    ENTITY = "entity"
    CONCEPT = "concept"
    PROCESS = "process"
    DATA = "data"
    FINDING = "finding"
    FACT = "fact"


class Location(Choice):
    PROJECT = "project"
    GLOBAL = "global"


class Mode(Choice):
    KEYWORD = "keyword"
    SEMANTIC = "semantic"
    GRAPH = "graph"
    PATTERN = "pattern"
    COMMUNITY = "community"


class State(Choice):
    ACTIVE = "active"
    DORMANT = "dormant"
    ARCHIVED = "archived"


class Fate(Choice):
    """What happens when a countdown ends."""

    DORMANT = "dormant"
    ARCHIVED = "archived"
    DELETED = "deleted"
