"""A skill is a procedural memory. Its steps live in its metadata, so they are scanned and sealed with it."""

import re
from enum import StrEnum
from hashlib import sha256

from vault.model.base import Model
from vault.model.graph import Node
from vault.model.vocabulary import Tier

STEPS = "steps"
_BULLET = re.compile(r"^\s*(?:[-*]|\d{1,3}[.)])\s+")
_WORKED = {"success", "successful", "succeeded", "worked", "ok", "pass", "passed", "true"}
_FAILED = {"failure", "fail", "failed", "error", "false"}


class SkillOutcome(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"

    @classmethod
    def _missing_(cls, value: object) -> "SkillOutcome | None":
        word = str(value).strip().casefold()
        return cls.SUCCESS if word in _WORKED else cls.FAILURE if word in _FAILED else None


class Record(Model):
    successes: int
    failures: int

    def __str__(self) -> str:
        return f"worked {self.successes} of {self.successes + self.failures}"


def record_of(node: Node) -> Record | None:
    if not node.successes and not node.failures:
        return None
    return Record(successes=len(node.successes), failures=len(node.failures))


def steps_of(node: Node) -> list[str]:
    steps = node.metadata.get(STEPS) if node.tier is Tier.PROCEDURAL else None
    if isinstance(steps, str):
        return steps_in(steps)
    return [_in_words(step) for step in steps if step] if isinstance(steps, list) else []


def steps_in(text: str) -> list[str]:
    return [_BULLET.sub("", line).strip() for line in text.splitlines() if line.strip()]


def skill_name(text: str) -> str:
    """A skill's lookup name, which ignores letter case, spacing and a full stop."""
    return sha256(" ".join(text.casefold().split()).rstrip(".").encode()).hexdigest()[:32]


def _in_words(step: object) -> str:
    return ": ".join(map(str, step.values())) if isinstance(step, dict) else str(step)
