"""Decides what an agent may read of a space that it can enter."""

from typing import Literal, NamedTuple

from vault.model.graph import Space
from vault.model.vocabulary import Level

Effect = Literal["allow", "deny", "ask"]


class Verdict(NamedTuple):
    effect: Effect
    reason: str = ""


ALLOWED = Verdict("allow")


class Supervisor:
    def decide(self, agent: str, level: Level, space: Space, author: str) -> Verdict:
        if level is Level.SECRET:
            return Verdict("ask", "it is secret")
        if level is Level.SENSITIVE and space.kind == "run" and agent not in (author, space.creator):
            return Verdict("deny", "only its author and the coordinator may read it")
        return ALLOWED
