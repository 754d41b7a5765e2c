"""Importing. The client reads a file and sends its entries in batches; the keeper never opens it."""

from typing import Annotated, Literal

from pydantic import Field

from vault.model.base import Model, Request
from vault.model.fields import Id, Metadata, Name, Names, Share, Text
from vault.model.graph import SECRET_NAME
from vault.model.times import Time
from vault.model.vocabulary import Level, NodeType, Tier
from vault.operations.base import Operation, Scoped
from vault.operations.secrets import Host

BATCH_ENTRIES = 100
"""One batch is one transaction, so this bounds how long other callers wait."""
MOST_COMPARED = 1000
"""How many of a file's new facts are searched for the new wording of one that left it."""


class EntityEntry(Request):
    line: int
    name: Name
    entity_type: Name | None = None


class ObservationEntry(Request):
    line: int
    name: Name
    observation: Text


class RelationEntry(Request):
    line: int
    source: Name
    target: Name
    relation_type: Name


class BareFact(Request):
    """A block as it was stored before facts carried their headings and knew their file."""

    text: str
    about: str | None = None
    title: str | None = None


class NoteEntry(Request):
    """A fact from Markdown. Its text has the lines that it has in the file."""

    line: int
    heading_line: int
    text: Text
    opening: str = ""
    """Its headings and lead-ins, which are stored in front of the text."""
    lead_in: str | None = None
    """The block that introduces this one, such as "The password is:"."""
    title: Name | None = None
    about: Names = []
    tags: Names = []
    metadata: Metadata = {}
    always: bool = False
    paths: Names = []
    bare: list[BareFact] = []
    """What it takes the place of."""


class VariableEntry(Request):
    line: int
    variable: Name
    value: Text
    file_name: Name
    modified_at: Time


class NodeEntry(Request):
    """A node of Lockleaf's own export. Its ids are those of the vault that wrote it."""

    line: int
    id: Id
    type: NodeType
    label: Text
    classification: Level | None = None
    title: Name | None = None
    kind: Name | None = None
    about: Names = []
    tags: list[Name] = []
    sessions: list[Name] = []
    metadata: Metadata = {}
    agents: list[Name] = []
    tier: Tier = Tier.SEMANTIC
    importance: Share = 0.5
    created_at: Time | None = None
    updated_at: Time | None = None
    at: Time | None = None
    ttl_at: Time | None = None
    superseded_at: Time | None = None
    kept_until: Time | None = None
    always: bool = False
    paths: Names = []
    pinned: bool = False
    placeholder: bool = False
    derived_from: list[Id] = []
    successes: list[Id] = []
    failures: list[Id] = []
    sealed: bool = False
    """Only its stub is here."""
    stub_level: Level | None = None
    declared: bool = False
    verbatim: bool = False
    secret_name: Annotated[str, Field(pattern=f"^(?:{SECRET_NAME})?$")] | None = None
    host: Host | None = None
    stored_by: Name | None = None
    replaced_by_agent: bool = False


class EdgeEntry(Request):
    line: int
    source: Id
    target: Id
    type: Name
    strength: Share = 0.5
    origin: Name = "import"
    valid_from: Time | None = None
    valid_to: Time | None = None


Entry = EntityEntry | ObservationEntry | RelationEntry | NoteEntry | VariableEntry | NodeEntry | EdgeEntry


class Problem(Model):
    """Why an entry was not imported. It never quotes the line, which may hold a credential."""

    line: int
    message: str


class Plaintext(Model):
    """A credential in the file, by the name of the rule that found it."""

    line: int
    kind: str


class NewFact(Model):
    id: Id
    text: str


class Retired(Model):
    """A fact that an import took out of recall."""

    id: str
    text: str
    by: str | None = None
    """The fact that supersedes it."""


class ImportRequest(Scoped):
    import_id: Id | None = None
    """The same for all files and batches of one import, which can be undone by it."""
    file: Text | None = None
    """For a file whose facts follow it: its path in the project or, from `/` or `~/`, elsewhere."""
    source: Text
    """Names the file, the same way each time that it is imported."""
    entries: Annotated[list[Entry], Field(max_length=BATCH_ENTRIES)]
    secrets_seen: dict[str, int] = {}
    """From the reply to this file's previous batch."""
    ids: dict[str, str] = {}
    """What the exported nodes that these entries name became, from earlier replies."""
    replace: bool = False
    """A variable whose file has changed supersedes the stored one."""
    dry_run: bool = False


class ImportReply(Model):
    imported: int = 0
    duplicates: int = 0
    sealed: int = 0
    """How many of the imported are secrets."""
    problems: list[Problem] = []
    notes: list[str] = []
    """About where it was stored."""
    secrets_seen: dict[str, int] = {}
    """How often each stub has occurred in the file so far, by a keyed hash."""
    plaintext: list[Plaintext] = []
    unsure: list[str] = []
    """The titles of known variables whose file has changed since they were stored."""
    left_out: dict[str, int] = {}
    """How many entries of an export can't be restored, by the reason."""
    ids: dict[str, str] = {}
    would_add: list[tuple[str, Literal["plain", "sealed", "uncounted"]]] = []
    """Of a dry run: a key for each new thing, by which the client knows it in a later batch."""
    held: list[str] = []
    """The ids of the facts that the file holds."""
    added: list[NewFact] = []
    """Those that are new to it, each with the start of its text."""
    superseded: list[Retired] = []


class SettleRequest(Scoped):
    """Follows a file's last batch. What else came from that file has left it."""

    import_id: Id | None = None
    file: Text
    held: Annotated[list[Id], Field(min_length=1)]
    added: Annotated[list[NewFact], Field(max_length=MOST_COMPARED)] = []
    elsewhere: list[Id] = []
    """Of a dry run: what the import's other files hold."""
    dry_run: bool = False


class Settled(Model):
    retired: list[Retired] = []


class UndoImport(Request):
    import_id: Id


class ImportUndone(Model):
    import_id: str
    restored: list[str] = []
    forgotten: list[str] = []
    unlinked: int = 0


SETTLE_IMPORT = Operation("import.settle", SettleRequest, Settled, stepwise=True, in_feed="batch")
UNDO_IMPORT = Operation("import.undo", UndoImport, ImportUndone)
IMPORT = Operation("import", ImportRequest, ImportReply, stepwise=True, in_feed="batch")
