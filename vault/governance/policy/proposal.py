"""The policy that a `policy set` asks for. The reviewer's process works it out too, to sign it."""

from collections.abc import Callable

from vault.errors import Invalid
from vault.formats.yaml_file import YamlDocument, read_yaml
from vault.governance.policy.merging import merged
from vault.model.policy import Policy
from vault.operations.policy import SetPolicyRequest

WITHHELD = "withheld: give the passphrase to see it"


def proposed(
    old: Policy,
    request: SetPolicyRequest,
    check: Callable[[Policy, YamlDocument], None] = lambda *_: None,
    defaults: Policy | None = None,
) -> Policy:
    """The policy after the request. `check` sees the result after each of the file's documents."""
    documents = read_yaml(request.text, request.name)
    if not documents and not request.replace:
        raise Invalid(f"{request.name}: holds no keys; `lockleaf policy show` prints them all")
    new = (defaults or Policy()) if request.replace or request.edited else old
    for document in documents:
        new = _with_patterns_kept(old, merged(new, document, old if request.edited else None))
        check(new, document)
    return new


def _with_patterns_kept(old: Policy, new: Policy) -> Policy:
    """A file saved from an agent's `policy show` must not replace the patterns that it didn't show."""
    fields = new.model_dump(mode="json")
    for table in ("secret_patterns", "pii_patterns"):
        known = {entry.name: entry.pattern for entry in getattr(old.pii_secret_filter, table)}
        for entry in fields["pii_secret_filter"][table]:
            if entry["pattern"] == WITHHELD:
                entry["pattern"] = known.get(entry["name"])
    return Policy.model_validate(fields)
