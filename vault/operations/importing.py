"""Importing. The client reads a file and sends its entries in batches; the keeper never opens it."""

from typing import Annotated

from pydantic import Field

from vault.model.base import Model, Request
from vault.model.fields import Name, Text
from vault.operations.base import Operation, Scoped

BATCH_ENTRIES = 100
"""One batch is one transaction, so this bounds how long other callers wait."""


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


Entry = EntityEntry | ObservationEntry | RelationEntry


class Problem(Model):
    """Never quotes the line, which may hold a credential."""

    line: int
    message: str


class ImportRequest(Scoped):
    source: Text
    """Names the file, the same way each time that it is imported."""
    entries: Annotated[list[Entry], Field(max_length=BATCH_ENTRIES)]
    secrets_seen: dict[str, int] = {}
    """From the reply to this file's previous batch."""


class ImportReply(Model):
    imported: int = 0
    duplicates: int = 0
    sealed: int = 0
    """How many of the imported are secrets."""
    problems: list[Problem] = []
    secrets_seen: dict[str, int] = {}
    """How often each stub has occurred in the file so far, by a keyed hash."""


IMPORT = Operation("import", ImportRequest, ImportReply, "vault.memory.importing:import_batch", stepwise=True)
