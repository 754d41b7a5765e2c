"""The operations of policy, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.policy import editing, reclassify
from vault.operations.policy import PREVIEW_POLICY, RECLASSIFY, SET_POLICY, SHOW_POLICY

HANDLERS = [
    bind(PREVIEW_POLICY, editing.preview),
    bind(SET_POLICY, editing.set_policy),
    bind(SHOW_POLICY, editing.show),
    bind(RECLASSIFY, reclassify.reclassify),
]
