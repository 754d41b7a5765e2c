"""What every reader of a file to import yields."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vault.errors import VaultError
from vault.model.vocabulary import Location
from vault.operations.importing import Entry, Problem


class StoreEntries(NamedTuple):
    """Entries that go to one store, unless the user names another."""

    entries: Iterable[Entry | Problem]
    location: Location | None = None
    context: str | None = None


def checked(model: type[Entry], line: int, fields: Mapping[str, object]) -> Entry | Problem:
    """Validates an entry, ignoring fields that it has no use for."""
    known = {name: value for name, value in fields.items() if name in model.model_fields}
    try:
        return model.parse(known | {"line": line})
    except VaultError as error:
        return Problem(line=line, message=error.message)
