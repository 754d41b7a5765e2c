"""Storing and forgetting."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from vault import limits
from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Globs, Id, Metadata, Name, Names, Share, Text, globs_in
from vault.model.skills import Record, SkillOutcome, steps_in
from vault.model.times import DayOrTime, Duration
from vault.model.views import MemoryDetail
from vault.model.vocabulary import Level, Tier
from vault.operations.base import Operation, Scoped

_MOST_IDS = 1000


class NoteFields(Request):
    title: Annotated[Name | None, Field(description="Required with level secret; it stays visible.")] = None
    about: Annotated[Names, Field(description="Names of the things that it concerns.")] = []
    tags: Names = []
    level: Annotated[Level | None, Field(description="Credentials are sealed whatever this says.")] = None
    tier: Tier = Tier.SEMANTIC
    importance: Share = 0.5
    session: Annotated[Name | None, Field(description="Groups the memories of one task, in order.")] = None
    at: Annotated[DayOrTime | None, Field(description="When it happened (ISO 8601).")] = None
    ttl: Annotated[Duration | None, Field(description="Delete it after this long: 30s, 12h, 7d.")] = None
    supersedes: Annotated[Id | None, Field(description="The id of the memory that this corrects.")] = None
    always: Annotated[bool, Field(description="A rule: it heads every briefing.")] = False
    paths: Annotated[Globs, Field(description="Globs of the files that the rule is for.")] = []
    metadata: Metadata = {}
    steps: Annotated[list[Text], Field(max_length=100, description="A skill's steps (tier procedural).")] = []
    outcome: Annotated[
        SkillOutcome | None, Field(description="How a try of the skill with this text or id went.")
    ] = None

    @model_validator(mode="before")
    @classmethod
    def _a_step_a_line(cls, data: Any) -> Any:
        steps = data.get("steps") if isinstance(data, dict) else None
        if isinstance(steps, str) and "\n" in steps and not steps.lstrip().startswith("["):
            return data | {"steps": steps_in(steps)}
        return data

    @model_validator(mode="before")
    @classmethod
    def _globs_whole(cls, data: Any) -> Any:
        paths = data.get("paths") if isinstance(data, dict) else None
        return data | {"paths": globs_in(paths)} if isinstance(paths, str) else data


class Note(NoteFields):
    text: Text


class RememberRequest(Scoped, NoteFields):
    text: Annotated[Text | None, Field(description="One fact that makes sense on its own.")] = None
    id: Annotated[Id | None, Field(description="A stored memory, for outcome or supersedes.")] = None
    items: Annotated[
        list[Note] | None,
        Field(max_length=limits.REQUEST_ITEMS, description="Several memories instead, stored all or none."),
    ] = None

    @model_validator(mode="after")
    def _text_or_items(self) -> Self:
        if self.id is not None:
            if (
                (self.outcome is None) == (self.supersedes is None)
                or (self.supersedes and self.text)
                or self.items
                or self.steps
                or self.metadata
                or self.tags
                or self.always
                or self.paths
            ):
                raise ValueError(
                    "id: takes only an outcome, or only supersedes; "
                    "to change a memory, give the new text, and its id as supersedes"
                )
        elif self.text is None and not self.items:
            raise ValueError("text: is required (or give a list of items)")
        if self.text is not None and self.items:
            raise ValueError("text: give either text or items, not both")
        return self

    def notes(self) -> list[Note]:
        """Fields given beside `items` apply to each item that lacks them."""
        shared = {
            name: getattr(self, name) for name in self.model_fields_set & NoteFields.model_fields.keys()
        }
        if self.text is not None:
            return [Note(text=self.text, **shared)]
        return [
            item.model_copy(update={name: shared[name] for name in shared.keys() - item.model_fields_set})
            for item in self.items or []
        ]


class Similar(Model):
    id: str
    text: str
    at: datetime


class Stored(Model):
    id: str
    level: Level
    status: Literal["stored", "duplicate"]
    expires_at: datetime | None
    warnings: list[str]
    record: Record | None = omitted_if_empty(None)
    similar: list[Similar] = omitted_if_empty([])
    """Older memories that this one may replace."""
    settle: str | None = omitted_if_empty(None)
    """How to say that it does."""


class RememberReply(Model):
    """One `Stored`, or `items` alone."""

    id: str | None = omitted_if_empty(None)
    level: Level | None = omitted_if_empty(None)
    status: Literal["stored", "duplicate"] | None = omitted_if_empty(None)
    expires_at: datetime | None = None
    warnings: list[str] = []
    record: Record | None = omitted_if_empty(None)
    similar: list[Similar] = omitted_if_empty([])
    settle: str | None = omitted_if_empty(None)
    items: list[Stored] = omitted_if_empty([])
    vectors_pending: bool = omitted_if_empty(False)
    """For now it is found by keyword only: the model has not loaded, or a backlog stands."""
    to_confirm: list[str] = omitted_if_empty([])
    """The reviewer's own new rules, which their client goes on to confirm."""

    @model_serializer(mode="wrap")
    def _items_alone(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """An empty `warnings` beside `items` would read as if no item had any."""
        fields: dict[str, Any] = serialize(self)
        if self.items:
            fields.pop("expires_at", None)
            fields.pop("warnings", None)
        return fields


class OneMemory(Scoped):
    id: Id


class OneOrMore(Scoped):
    id: Id | None = None
    ids: Annotated[
        list[Id] | None,
        Field(min_length=1, max_length=_MOST_IDS, description="Several instead, all or none."),
    ] = None

    @model_validator(mode="after")
    def _id_or_ids(self) -> Self:
        if self.id is None and self.ids is None:
            raise ValueError("id: is required")
        if self.id is not None and self.ids is not None:
            raise ValueError("id: give either id or ids, not both")
        return self

    def distinct(self) -> list[str]:
        return [self.id] if self.id else list(dict.fromkeys(self.ids or []))


class Restored(Model):
    """`id` or `ids`, as it was asked."""

    id: str | None = omitted_if_empty(None)
    ids: list[str] = omitted_if_empty([])


class Forgotten(Restored):
    undo_until: datetime
    """The earliest, of several."""


class Reverted(Model):
    id: str
    """The original."""
    also: list[str] = omitted_if_empty([])
    """Others that the same correction had replaced."""
    forgotten: str | None
    """The correction, unless it had gone already or was a memory in its own right."""
    undo_until: datetime | None
    warnings: list[str] = omitted_if_empty([])


REMEMBER = Operation("remember", RememberRequest, RememberReply, stepwise=True, by_name="live")
SHOW = Operation("show", OneMemory, MemoryDetail, stepwise=True, by_name="live")
FORGET = Operation("forget", OneOrMore, Forgotten, by_name="forgotten")
UNDO = Operation("undo", OneOrMore, Restored, by_name="forgotten")
REVERT = Operation("revert", OneMemory, Reverted, by_name="forgotten")
