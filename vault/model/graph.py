"""Spaces, nodes and edges as they are stored.

A field with `exclude=True` is this replica's own: it is kept beside the change log, not in it.
"""

import json
import re
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from pydantic import Field

from vault import limits
from vault.model.base import Model
from vault.model.vocabulary import Fate, Level, Location, NodeType, State, Tier

DEFAULT_CONTEXT = "default"
DEFAULT_RUN = "default"
"""The run that a project's agents share when they name none."""

DedupStrategy = Literal["content-hash", "label-match", "semantic-similarity", "none"]

# The edges that Lockleaf draws by itself, and their origin.
ABOUT = "about"
MENTIONS = "mentions"
FOLLOWS = "follows"
SUPERSEDES = "supersedes"
DERIVED_FROM = "derived_from"
AUTOMATIC = "automatic"
CONTRADICTS = "contradicts"
"""Drawn only by callers; recall points it out."""

SECRET_NAME = r"[^\W\d][\w.-]{0,199}"
"""Every variable of a `.env` file fits it."""
_IMPORTED_VARIABLE = re.compile(rf"({SECRET_NAME}) \(from .+\)")
NAMING = ("secret_name", "host", "stored_by", "replaced_by_agent")
"""The fields that only a named secret has. They are given with its envelope, and never change."""


def variable_in(title: str) -> str | None:
    """The variable's name, if this is the title that an import of a `.env` file gives."""
    return found[1] if (found := _IMPORTED_VARIABLE.fullmatch(title)) else None


class Project(Model):
    id: str
    name: str
    """The name of the folder in which it was first seen."""
    parent: str | None = None
    """The name of the folder above that one, which tells it from a namesake."""
    remotes: list[str] = []


class ProjectDecision(Model):
    """What the reviewer decided about a project. It never changes, so replicas only add them up."""

    id: str
    action: Literal["rename", "merge", "link", "unlink"]
    project: str
    other: str | None = None
    """The project that it is merged into, or that its agents read."""
    name: str | None = None
    turn: int
    """One more than that of any decision known when it was made."""

    @property
    def event(self) -> str:
        """Its name in the audit log."""
        return f"project_{self.action.removesuffix('e')}ed"


class GraphSettings(Model):
    persist: bool = False
    dedup_strategy: DedupStrategy = "content-hash"
    max_nodes: int = limits.GRAPH_NODES
    max_edges: int = limits.GRAPH_EDGES
    skip_known_findings: bool = True


class Space(Model):
    id: str
    kind: Literal["store", "run", "sessions"] = "store"
    project: str | None = None
    name: str
    """A store's context, a run graph's id or, for sessions of no project, their folder."""
    created_at: datetime
    creator: str
    """In a run graph, the coordinator."""
    run: str | None = None
    settings: GraphSettings | None = None
    other_runs: list[str] = []
    """The runs besides its own that have written to it."""
    closed_at: datetime | None = None
    """A run graph that was cleaned up or has expired. Nobody can enter it."""

    @property
    def location(self) -> Location:
        return Location.GLOBAL if self.project is None else Location.PROJECT


class Content(Model):
    """Every field that holds a caller's own words. All of it is scanned, and sealed together."""

    text: str
    """A fact's text, another node's name, or a secret's stub."""
    title: str | None = None
    kind: str | None = None
    """An entity's own type, such as `service`."""
    # Factories, because pydantic would deep-copy a plain [] for every node that is read.
    about: list[str] = Field(default_factory=list)
    tags: list[str] = Field(default_factory=list)
    sessions: list[str] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)
    # Left out while empty, so that envelopes, and the ids made from stubs, are those of format 2.
    paths: list[str] = Field(default_factory=list, exclude_if=lambda globs: not globs)
    """Globs of the files that a rule is for. A rule with none is for all."""

    def content_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _CONTENT_FIELDS}


_CONTENT_FIELDS = tuple(Content.model_fields)


class Slot(Model):
    """Which shared value a node is a version of."""

    namespace: str
    key: str
    version: int

    @staticmethod
    def text_of(value: object) -> str:
        """`reveal` hands over a secret's text, so that is where a sealed version's value must be."""
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    @staticmethod
    def address(namespace: str, key: str) -> str:
        """In hex, since facets ignore letter case and keys do not."""
        return f"{namespace.encode().hex()}/{key.encode().hex()}"


class Branch(Model):
    """The git branch that a memory was written on, and where it stood."""

    name: str
    commit: str | None = Field(default=None, pattern=r"^[0-9a-f]{40,64}$")


class SessionHead(Model):
    """What the node that stands for a session knows of it. Its text is the title and the changed files."""

    client: str
    source_id: str
    branch: str | None = None
    parent: str | None = None
    """The id of the session that it was forked from."""
    captured: bool = False
    """The keeper read the transcript itself, so no import may change it."""
    outside: bool = False
    given: list[str] = []
    """The memories that it may quote."""
    sensitive: dict[str, tuple[str, str, str, str]] = {}
    """Those of them that were sensitive. Their labels still guard the session once they are gone."""


class Turn(NamedTuple):
    """One of the passages that a part of a session holds."""

    key: str
    at: float
    place: int
    speaker: str


BETWEEN_TURNS = "\n\x1e"


class Node(Content):
    id: str
    space: str
    type: NodeType = NodeType.FACT
    category: str | None = None
    level: Level = Level.NORMAL
    stub_level: Level = Level.NORMAL
    envelope: bytes | None = None
    secret_name: str | None = None
    """Read it as `name`. Empty for an imported secret that was refused its name."""
    host: str | None = None
    """The only one that the secret may be sent to. The envelope binds it."""
    stored_by: str | None = None
    replaced_by_agent: bool = False
    """For lists. The reviewer's card takes both from the envelope."""
    tier: Tier = Tier.SEMANTIC
    importance: float = 0.5
    author: str
    agents: list[str] = Field(default_factory=list)
    """Who else wrote it."""
    reporters: list[str] = Field(default_factory=list)
    """In a run graph: who reported it, by the names given in `metadata.agent`. They grant nothing."""
    import_key: str | None = None
    """Tells that an imported secret is already here, since secrets are never compared by value."""
    files: list[str] = Field(default_factory=list)
    """A keyed hash of the name of each imported file that holds it."""
    slot: Slot | None = None
    branch: Branch | None = None
    """None for a trunk, whose memories hold for every branch."""
    head: SessionHead | None = None
    turns: list[Turn] = Field(default_factory=list)
    """A session is a node with a `head`, and parts with `turns` that are derived from it."""
    placeholder: bool = False
    """Named by an edge, but never added."""
    created_at: datetime
    updated_at: datetime | None = None
    at: datetime | None = None
    ttl_at: datetime | None = None
    forgotten_at: datetime | None = None
    superseded_at: datetime | None = None
    superseded_by: str | None = None
    merged_into: str | None = None
    """It says the same as that node, which is served in its place."""
    derived_from: list[str] = Field(default_factory=list)
    """The nodes that it was inferred from or sums up. It quotes them, so it is purged with any of them."""
    successes: list[str] = Field(default_factory=list)
    failures: list[str] = Field(default_factory=list)
    """A random id for each reported try of a skill."""
    always: bool = False
    """It is a rule. So is one that has `paths`."""
    confirmed: bool = False
    """The reviewer has confirmed the rule."""
    upheld: list[str] = Field(default_factory=list)
    """What the reviewer says that it holds in spite of: facts by their ids, and reasons by `evidence_id`."""
    muted: bool = False
    """The reviewer has told the hook not to offer it."""
    pinned: bool = False
    kept_until: datetime | None = None
    """The reviewer's extension: its period does not end before this."""
    restored_at: datetime | None = None

    key: int = Field(default=0, exclude=True)
    used_at: datetime = Field(default=datetime.min.replace(tzinfo=UTC), exclude=True)
    expires_at: datetime | None = Field(default=None, exclude=True)
    fate: Fate = Field(default=Fate.DORMANT, exclude=True)
    archived_at: datetime | None = Field(default=None, exclude=True)
    recorded: State = Field(default=State.ACTIVE, exclude=True)
    """Its state as the audit log last gave it."""
    review_at: datetime | None = Field(default=None, exclude=True)
    """When the keeper next has something to do about its countdown."""
    warned_uptime: float | None = Field(default=None, exclude=True)
    erasable_uptime: float | None = Field(default=None, exclude=True)
    """The vault's running time when it was warned about, and when that warning will have stood."""
    sole_user: str | None = Field(default=None, exclude=True)
    """The connection that wrote it, until another one uses it."""
    relevance: float = Field(default=1.0, exclude=True)
    """Scales its rank. Garbage collection lowers it, and use by another connection restores it."""

    @property
    def sealed(self) -> bool:
        return self.envelope is not None

    @property
    def name(self) -> str | None:
        """A secret's name. Up to format 3, that of an imported variable was only in its title."""
        if not self.sealed:
            return None
        if self.secret_name is None and self.import_key and self.title == self.text:
            return variable_in(self.text)
        return self.secret_name or None

    @property
    def read_level(self) -> Level:
        """The level of what is stored in the clear."""
        return self.stub_level if self.sealed else self.level

    @property
    def happened_at(self) -> datetime:
        return self.at or self.created_at

    @property
    def hidden(self) -> bool:
        return self.forgotten_at is not None or self.merged_into is not None

    @property
    def session_id(self) -> str | None:
        """The session that it is, or is a part of."""
        return self.id if self.head else self.derived_from[0] if self.turns else None

    @property
    def is_rule(self) -> bool:
        return self.always or bool(self.paths)

    @property
    def is_consolidated(self) -> bool:
        """A reflection that Lockleaf made, unlike one that an agent wrote."""
        return bool(self.derived_from) and self.tier is Tier.REFLECTION

    @property
    def recallable(self) -> bool:
        """A name that was only mentioned says nothing by itself."""
        return self.type is NodeType.FACT or self.kind is not None

    def holds_with(self, other: "Node") -> bool:
        """Whether the reviewer has said that both hold."""
        return other.id in self.upheld or self.id in other.upheld

    def local_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _LOCAL_FIELDS}

    def is_due(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def is_gone(self, now: datetime) -> bool:
        """What is due for deletion is never served, whether or not it has been collected."""
        return self.hidden or self.is_past_ttl(now) or (self.fate is Fate.DELETED and self.is_due(now))

    def is_past_ttl(self, now: datetime) -> bool:
        return self.ttl_at is not None and self.ttl_at <= now

    def state(self, now: datetime) -> State:
        if self.archived_at is not None:
            return State.ARCHIVED
        if not self.is_due(now):
            return State.ACTIVE
        return State.DORMANT if self.fate is Fate.DORMANT else State.ARCHIVED


_LOCAL_FIELDS = tuple(name for name, field in Node.model_fields.items() if field.exclude)


class Edge(Model):
    id: str
    space: str
    source: str
    target: str
    type: str
    strength: float = 0.5
    origin: str = "manual"
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    removed: bool = False

    key: int = Field(default=0, exclude=True)
    source_key: int = Field(default=0, exclude=True)
    target_key: int = Field(default=0, exclude=True)

    def is_valid(self, at: datetime) -> bool:
        started = self.valid_from is None or self.valid_from <= at
        return started and (self.valid_to is None or at < self.valid_to)
