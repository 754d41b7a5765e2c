"""Handing a command the credential that a secret holds, without the words around it."""

from vault.access.call import Call
from vault.access.secret_names import find_secret
from vault.errors import Invalid
from vault.features.approvals.reveal_many import disclose_together
from vault.features.approvals.secret_value import value_of
from vault.model.graph import Content
from vault.operations.approvals import LendRequest, Lent


def lend(call: Call, request: LendRequest) -> Lent:
    with call.db.reading():
        ids = {asked: find_secret(call, asked).id for asked in request.ids}
    wanted = list(ids.values())
    contents = disclose_together(call, wanted, request.reason, request.wait_seconds, request.command)
    return Lent(values={asked: _for_variable(call, found, contents[found]) for asked, found in ids.items()})


def _for_variable(call: Call, memory_id: str, content: Content) -> str:
    value = value_of(call, memory_id, content)
    if "\0" in value:
        raise Invalid(f"{memory_id} holds a NUL character, which no variable can; use `lockleaf reveal`")
    return value
