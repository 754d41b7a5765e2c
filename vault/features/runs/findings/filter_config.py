"""The filter that a scan uses: the policy's, or with a caller's `filter_config` laid over it."""

import json
from pathlib import Path
from typing import Any

from vault.access.call import Call
from vault.errors import Invalid, Limit
from vault.features.runs.findings.paths import PathNormaliser
from vault.formats.yaml_file import YamlDocument, read_yaml
from vault.governance.classification.classifier import Classifier
from vault.governance.classification.rules import check_patterns, substitutions
from vault.governance.policy.merging import merged
from vault.model.policy import Policy
from vault.operations.runs.reads import ScanRequest

_SECTION = "pii_secret_filter"
_LARGEST_FILE = 2**20
_NOT_APPLIED = (
    "filter_config was not applied: an agent's is for dry runs only, so the policy's filter was used. "
    "A person can adopt it with `lockleaf policy set`."
)
_MISSING = "filter_config: there is no such file in the project's folder, so the policy's filter was used."


def classifier_for(call: Call, request: ScanRequest) -> tuple[Classifier, list[str]]:
    """The scan's classifier, and warnings. It filters whatever `enabled` and `apply_on` say."""
    policy, warnings = call.policy, []
    if request.filter_config and not (request.dry_run or call.caller.is_reviewer):
        warnings = [_NOT_APPLIED]
    elif request.filter_config:
        text = _text(call, request.filter_config)
        policy = policy if text is None else _with_filter(policy, text)
        warnings = [_MISSING] if text is None else substitutions(policy.pii_secret_filter)
    settings = policy.pii_secret_filter.model_copy(update={"enabled": True, "apply_on": ["persist"]})
    policy = policy.model_copy(update={_SECTION: settings})
    return Classifier(policy, call.graph.ids, call.governance.clearances), warnings


def _text(call: Call, config: str | dict[str, Any]) -> str | None:
    if isinstance(config, dict):
        return json.dumps(config if _SECTION in config else {_SECTION: config})
    if f"{_SECTION}:" in config or f'"{_SECTION}"' in config:
        return config
    if not config.strip().lower().endswith((".yaml", ".yml", ".json")):
        raise Invalid(f"filter_config: must name a .yaml file, or be YAML with the key {_SECTION}")
    try:
        places = [Path(root, config.strip()) for root in PathNormaliser(call).roots or ["/"]]
        path = next((place for place in places if place.is_file()), None)
        if path is None:
            return None
        if path.stat().st_size > _LARGEST_FILE:
            raise Limit("filter_config: the file is over the limit of 1 MiB; give only its filter")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except (OSError, ValueError):
        raise Invalid(
            "filter_config: the file can't be read as text; check it, and save it as UTF-8"
        ) from None


def _with_filter(policy: Policy, text: str) -> Policy:
    documents = [document for document in read_yaml(text, "filter_config") if _SECTION in document.data]
    if not documents:
        raise Invalid(f"filter_config: has no {_SECTION} key; `lockleaf policy show` prints an example")
    for document in documents:
        policy = merged(
            policy, YamlDocument(document.name, {_SECTION: document.data[_SECTION]}, document.lines)
        )
        check_patterns(policy.pii_secret_filter, document)
    return policy
