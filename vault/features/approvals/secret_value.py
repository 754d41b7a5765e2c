"""The credential that a secret holds, without the words around it."""

from vault.access.call import Call
from vault.errors import Invalid
from vault.governance.classification.strings import Place, rewrite_strings
from vault.model.approvals import SecretContent
from vault.model.graph import Content, Node
from vault.text.detection.tokens import SHAPES


def value_of(call: Call, memory_id: str, content: Content) -> str:
    """Its one credential, or all of its text if none was detected."""
    values = _credentials(content) if isinstance(content, SecretContent) else set()
    if values:
        # The rules that sealed it may have taken a label for the value.
        found = call.classifier.scan(content).values
        today = {value for value, hit in found.items() if hit.kind == "credential"}
        values = values & today or today or values
    if len(values) > 1:
        raise _several(memory_id, len(values))
    return values.pop() if values else content.text


def check_stub(node: Node) -> None:
    """Spares a person the question if the stub shows tokens of two formats. Other marks may be one value."""
    formats = {rule for shapes in SHAPES.values() for rule in shapes if f"[SEALED:{rule}]" in node.text}
    if node.sealed and len(formats) > 1:
        raise _several(node.id, len(formats))


def _several(memory_id: str, count: int) -> Invalid:
    return Invalid(
        f"{memory_id} holds {count} different credentials, and a variable or a header takes one. "
        "Store each as a secret of its own, with `lockleaf secret set`"
    )


def _credentials(content: SecretContent) -> set[str]:
    texts: dict[str, str] = {}

    def note(place: Place, text: str) -> str:
        texts[place.field] = text
        return text

    rewrite_strings(content, note)
    return {texts[found.field][found.start : found.end] for found in content.credentials}
