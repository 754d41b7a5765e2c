"""Preferences and the glossary."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from vault.model.base import Model, omitted_if_empty
from vault.operations.base import Operation, Scoped


class LearnedRequest(Scoped):
    limit: Annotated[int, Field(ge=1, le=1000, description="The most entries to list.")] = 50


class Learned(Model):
    evidence: int
    """How often it was said."""
    memories: list[str]
    """The ids of the newest twenty that say it."""
    last_at: datetime


class Preference(Learned):
    text: str
    stance: Literal["prefer", "avoid", "always", "never", "stated"]
    choice: str | None = omitted_if_empty(None)
    over: str | None = omitted_if_empty(None)


class Definition(Learned):
    term: str
    definition: str


class Preferences(Model):
    preferences: list[Preference]


class Glossary(Model):
    glossary: list[Definition]


PREFERENCES = Operation("preferences", LearnedRequest, Preferences, only_reads=True)
GLOSSARY = Operation("glossary", LearnedRequest, Glossary, only_reads=True)
