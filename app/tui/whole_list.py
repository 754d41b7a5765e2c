"""A list that is short enough to be loaded whole, and so is searched and filtered here."""

from collections.abc import Sequence

from app.tui.list_view import ListView
from widgets.form_dialog import FormField, Values
from widgets.line_table import ItemT


class WholeList(ListView[ItemT]):
    async def everything(self) -> Sequence[ItemT]:
        raise NotImplementedError

    def facets(self, item: ItemT) -> Values:
        """What it can be filtered by. The form offers the values that occur."""
        raise NotImplementedError

    def matches(self, item: ItemT) -> bool:
        facets = self.facets(item)
        searched = " ".join([self.text(item), *facets.values()]).casefold()
        return self.filters.items() <= facets.items() and all(
            word in searched for word in self.words.casefold().split()
        )

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[ItemT], str | None]:
        return [item for item in await self.everything() if self.matches(item)], None

    async def filter_fields(self) -> Sequence[FormField]:
        found = {name: {value} for name, value in self.filters.items()}
        for item in await self.everything():
            for name, value in self.facets(item).items():
                found.setdefault(name, set()).add(value)
        return [
            FormField(name, name.title(), choices={"": "any"} | {value: value for value in sorted(values)})
            for name, values in found.items()
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "filter" and not (self.table.items or self.filters):
            return False
        return super().check_action(action, parameters)
