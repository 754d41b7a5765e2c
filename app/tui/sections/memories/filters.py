"""What the list is narrowed to. The keeper applies it before it ranks or cuts."""

from dataclasses import dataclass
from typing import Any

from vault.model.views import SpaceSummary
from vault.model.vocabulary import Level, Tier
from vault.operations.recall import RecallRequest
from widgets.form_dialog import FormField, Values
from widgets.text import place_name

LEVELS = {level.value: level.value for level in Level}
TIERS = {tier.value: tier.value for tier in Tier}
_ANY = {"": "any"}


def names_in(words: str) -> list[str]:
    return [name for part in words.split(",") if (name := part.strip())]


def tags_in(words: str) -> list[str]:
    return [tag for name in names_in(words.replace(" #", ",")) if (tag := name.removeprefix("#"))]


def store_label(space: SpaceSummary) -> str:
    return place_name(f"{space.project or space.location.value}/{space.name}")


def store_choices(spaces: list[SpaceSummary]) -> dict[str, str]:
    stores = [space for space in spaces if space.kind == "store"]
    return {space.id: store_label(space) for space in sorted(stores, key=store_label)}


@dataclass(frozen=True)
class Filters:
    space: SpaceSummary | None = None
    """Overrides the space switcher."""
    level: str = ""
    tier: str = ""
    tags: tuple[str, ...] = ()
    agent: str = ""

    @classmethod
    def entered(cls, values: Values, spaces: list[SpaceSummary]) -> "Filters":
        space = next((space for space in spaces if space.id == values["space"]), None)
        filters = cls(space, values["level"], values["tier"], tuple(tags_in(values["tags"])), values["agent"])
        RecallRequest.parse(filters.arguments())
        return filters

    def entries(self, spaces: list[SpaceSummary]) -> list[FormField]:
        stores = {"": "as in the top bar"} | store_choices(spaces)
        return [
            FormField("tags", "Tags", ", ".join(self.tags), "all of these, with commas between"),
            FormField("agent", "Agent", self.agent, "who wrote it"),
            FormField("level", "Level", self.level, choices=_ANY | LEVELS),
            FormField("tier", "Tier", self.tier, choices=_ANY | TIERS),
            FormField("space", "Space", self.space.id if self.space else "", choices=stores),
        ]

    def arguments(self) -> dict[str, Any]:
        given = {"level": self.level, "tier": self.tier, "tags": list(self.tags), "by": self.agent}
        return {name: value for name, value in given.items() if value}

    def __bool__(self) -> bool:
        return self != Filters()

    def __str__(self) -> str:
        parts = [
            f"in {store_label(self.space)}" if self.space else "",
            self.level,
            self.tier,
            *(f"#{tag}" for tag in self.tags),
            self.agent and f"by {self.agent}",
        ]
        return " · ".join(filter(None, parts))
