"""The policy, and the reviewer's say over a memory's level."""

from typing import Annotated, Any

from pydantic import Field

from vault.model.approvals import SecretContent
from vault.model.base import Model, Request
from vault.model.fields import Name
from vault.model.policy_change import PolicyChange, PolicyEdit
from vault.model.vocabulary import Level
from vault.operations.base import Nothing, Operation
from vault.operations.memory import OneMemory


class PolicyText(Model):
    policy: dict[str, Any]
    yaml: str


class SetPolicyRequest(Request):
    text: Annotated[str, Field(max_length=1024 * 1024)]
    name: Name = "policy"
    """What errors call the text."""
    replace: bool = False
    """Start from the defaults, and not from the current policy."""
    edited: bool = False
    """The text is the whole current policy, edited: a key that was taken out returns to its default."""
    edits: list[PolicyEdit] = []
    """What the text comes to. The reviewer's connection adds them, and other replicas go by them alone."""


class PolicyChanged(Model):
    changed: list[str]
    notes: list[str]


class PolicyPreview(Model):
    changes: list[PolicyChange]


class ReclassifyRequest(OneMemory):
    level: Level
    title: Name | None = None
    content: SecretContent | None = None
    """To lower a secret: what the reviewer's process found in its envelope."""


class Reclassified(Model):
    id: str
    """Sealing or unsealing gives a memory a new id."""
    level: Level


SHOW_POLICY = Operation("policy.show", Nothing, PolicyText)
SET_POLICY = Operation("policy.set", SetPolicyRequest, PolicyChanged, reviewer_only=True, stepwise=True)
PREVIEW_POLICY = Operation("policy.preview", SetPolicyRequest, PolicyPreview, reviewer_only=True)
RECLASSIFY = Operation("reclassify", ReclassifyRequest, Reclassified, reviewer_only=True, by_name="live")
