"""A run graph's filter: what is found is redacted, hashed or refused, and never sealed for later."""

from vault.crypto.keys import IdKey
from vault.governance.classification.scan_result import ScanResult
from vault.model.graph import Content
from vault.model.policy.classification import FilterAction, PiiSecretFilter
from vault.text.detection import Hit

HASH: FilterAction = "hash_and_classify_restricted"


class RunFilter:
    def __init__(self, settings: PiiSecretFilter, ids: IdKey) -> None:
        self._ids = ids
        self._config = settings.redaction_config
        self._actions = {
            entry.name: entry.action for entry in (*settings.secret_patterns, *settings.pii_patterns)
        }

    def actions(self, found: ScanResult) -> dict[str, FilterAction]:
        return {hit.rule: self._action(hit) for hit in found.values.values()}

    def apply(self, found: ScanResult) -> Content:
        filtered = found.replaced(self._replacement)
        return filtered if self._config.preserve_metadata else filtered.model_copy(update={"metadata": {}})

    def _action(self, hit: Hit) -> FilterAction:
        return self._actions.get(hit.rule) or ("redact" if hit.kind == "credential" else HASH)

    def _replacement(self, hit: Hit, value: str) -> str:
        if self._action(hit) == HASH:
            # Keyed, since a plain hash of a phone number is undone by trying them all.
            digest = self._ids.id_for("personal", value.casefold()).encode().hex()[:24]
            return f"[HASHED:{hit.rule}:{digest}]"
        return self._config.replacement.replace("{pattern_name}", hit.rule)
