"""Policy changes of format 1. Each held all that differed from its defaults, which are kept here."""

import json
from functools import cache
from importlib import resources
from typing import Any

from vault.errors import VaultError
from vault.governance.policy.proposal import proposed
from vault.model.policy import Policy
from vault.operations.policy import SetPolicyRequest
from vault.storage.changes import Change, Fields


def whole_policy(settings: Fields) -> Policy:
    return Policy.model_validate(_laid_over(_defaults(), settings))


def follows_from(request: SetPolicyRequest, change: Change, history: list[Change]) -> bool:
    """Whether a policy is the file that the reviewer signed, merged over an earlier policy."""
    claimed, defaults = whole_policy(change.body["settings"]), whole_policy({})
    earlier = [past for past in reversed(history) if past.action == "add" and past.stamp < change.stamp]
    for old in [*(whole_policy(past.body["settings"]) for past in earlier), defaults]:
        try:
            if proposed(old, request, defaults=defaults) == claimed:
                return True
        except VaultError:
            continue
    return False


@cache
def _defaults() -> Any:
    return json.loads(resources.files(__package__).joinpath("format_1_defaults.json").read_bytes())


def _laid_over(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _laid_over(under.get(key), value) for key, value in over.items()}
    return over
