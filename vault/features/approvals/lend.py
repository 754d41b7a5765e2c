"""Handing a command the credential that a secret holds, without the words around it."""

from vault.access.call import Call
from vault.access.secret_names import find_secret
from vault.errors import Invalid
from vault.features.approvals.reveal_many import disclose_together
from vault.governance.classification.strings import Place, rewrite_strings
from vault.model.approvals import SecretContent
from vault.model.graph import Content
from vault.operations.approvals import LendRequest, Lent


def lend(call: Call, request: LendRequest) -> Lent:
    with call.db.reading():
        ids = {asked: find_secret(call, asked).id for asked in request.ids}
    wanted = list(ids.values())
    contents = disclose_together(call, wanted, request.reason, request.wait_seconds, request.command)
    return Lent(values={asked: _value_of(call, found, contents[found]) for asked, found in ids.items()})


def _value_of(call: Call, memory_id: str, content: Content) -> str:
    values = _credentials(content) if isinstance(content, SecretContent) else set()
    if values:
        # The rules that sealed it may have taken a label for the value.
        found = call.classifier.scan(content).values
        today = {value for value, hit in found.items() if hit.kind == "credential"}
        values = values & today or today or values
    if len(values) > 1:
        raise Invalid(
            f"{memory_id} holds {len(values)} different credentials, and a variable takes one. "
            "Store each as a memory of its own, and give one --env for each"
        )
    value = values.pop() if values else content.text
    if "\0" in value:
        raise Invalid(f"{memory_id} holds a NUL character, which no variable can; use `lockleaf reveal`")
    return value


def _credentials(content: SecretContent) -> set[str]:
    texts: dict[str, str] = {}

    def note(place: Place, text: str) -> str:
        texts[place.field] = text
        return text

    rewrite_strings(content, note)
    return {texts[found.field][found.start : found.end] for found in content.credentials}
