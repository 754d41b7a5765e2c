"""Secrets that go by a name."""

import re
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from vault import limits
from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Text
from vault.model.graph import SECRET_NAME
from vault.model.hosts import canonical_host
from vault.model.vocabulary import Location, State
from vault.operations.base import Operation, Scoped
from vault.operations.by_name import ID


def _check_name(name: str) -> str:
    if not re.fullmatch(SECRET_NAME, name):
        raise ValueError('must be a letter or "_", then letters, digits, "_", "-" or ".", 200 at most')
    if ID.fullmatch(name):
        raise ValueError('has the form of an id; add a capital or a "_"')
    return name


Host = Annotated[str, Field(max_length=1000), AfterValidator(canonical_host)]


class SecretPlace(Scoped):
    name: Annotated[str, AfterValidator(_check_name)]
    host: Host | None = Field(
        default=None, description="The only host that use_secret may send it to. A rotation keeps it."
    )
    any_host: Annotated[bool, Field(description="Drop the host of the value that this replaces.")] = False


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


class ResolveRequest(Request):
    names: Annotated[list[Id], Field(max_length=limits.REQUEST_ITEMS)]
    forgotten: bool = False


class Resolved(Model):
    ids: list[str]
    """In the order asked. What names no secret comes back as it is."""


RESOLVE = Operation("secret.resolve", ResolveRequest, Resolved, reviewer_only=True, only_reads=True)
"""A warrant must name a memory by its id, which is all that another replica can check."""
SET_SECRET = Operation("secret.set", SetSecretRequest, SecretSet)
"""Not `reviewer_only` even to replace a name, since a warrant would keep the value in the clear."""
LIST_SECRETS = Operation("secret.list", Scoped, NamedSecrets, only_reads=True)
