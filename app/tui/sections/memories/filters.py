"""What the list is narrowed to. The keeper applies it before it ranks or cuts."""

from typing import Any

from vault.model.views import SpaceSummary
from vault.model.vocabulary import Level, Tier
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


def fields(stores: dict[str, str]) -> list[FormField]:
    return [
        FormField("tags", "Tags", placeholder="all of these, with commas between"),
        FormField("agent", "Agent", placeholder="who wrote it"),
        FormField("since", "Since", placeholder="a date, such as 2030-01-31"),
        FormField("level", "Level", choices=_ANY | LEVELS),
        FormField("tier", "Tier", choices=_ANY | TIERS),
        FormField("space", "Space", choices={"": "as in the top bar"} | stores),
    ]


def arguments(filters: Values) -> dict[str, Any]:
    """Those of a recall, but for the space."""
    given = {name: filters.get(name) for name in ("level", "tier", "since")}
    return given | {"by": filters.get("agent"), "tags": tags_in(filters.get("tags", ""))}


def in_words(filters: Values, stores: dict[str, str]) -> str:
    words = filters | {
        "tags": " ".join(f"#{tag}" for tag in tags_in(filters.get("tags", ""))),
        "agent": f"by {filters.get('agent')}",
        "since": f"since {filters.get('since')}",
        "space": f"in {stores.get(filters.get('space', ''), 'a store that is gone')}",
    }
    return " · ".join(words[name] for name in filters)
