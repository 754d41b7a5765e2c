"""Secrets that go by a name."""

import re
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from vault.model.base import Model, omitted_if_empty
from vault.model.fields import Text
from vault.model.graph import SECRET_NAME
from vault.model.hosts import canonical_host
from vault.model.vocabulary import Location, State
from vault.operations.base import Operation, Scoped


def _check_name(name: str) -> str:
    if not re.fullmatch(SECRET_NAME, name):
        raise ValueError('must be a letter or "_", then letters, digits, "_", "-" or ".", 200 at most')
    return name


class SecretPlace(Scoped):
    name: Annotated[str, AfterValidator(_check_name)]
    host: Annotated[str, Field(max_length=1000), AfterValidator(canonical_host)] | None = None
    """The only one that `use_secret` may send it to. Left out, that of the value it replaces is kept."""
    any_host: bool = False
    """Drops the host of the value that it replaces."""


class SetSecretRequest(SecretPlace):
    value: Text

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return []


class NamedSecret(Model):
    id: str
    name: str
    title: str
    location: Location
    context: str
    space: str
    project: str | None = omitted_if_empty(None)
    host: str | None
    stored_by: str | None
    """`the person`, or `agent NAME` by the name that it claimed. None if that was not recorded."""
    replaced_by_agent: bool = omitted_if_empty(False)
    set_at: datetime
    state: State


class SecretSet(NamedSecret):
    replaced: list[str] = omitted_if_empty([])
    """The ids of the values that had the name until now."""
    shadows: bool = omitted_if_empty(False)
    """In this project, it comes before a global secret of that name."""


class NamedSecrets(Model):
    secrets: list[NamedSecret]


SET_SECRET = Operation("secret.set", SetSecretRequest, SecretSet)
"""Not `reviewer_only` even to replace a name, since a warrant would keep the value in the clear."""
LIST_SECRETS = Operation("secret.list", Scoped, NamedSecrets, only_reads=True)
