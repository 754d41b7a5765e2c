"""What the list of memories is asked to show."""

from dataclasses import dataclass

from app.tui.sections.memories.filters import Filters
from vault.model.views import SpaceSummary
from vault.operations.recall import RecallRequest

_WHOLE_TEXTS = 10_000_000


@dataclass(frozen=True)
class Search:
    query: str
    filters: Filters
    space: SpaceSummary | None

    @property
    def is_in_run_graph(self) -> bool:
        return self.space is not None and self.space.kind != "store"

    def advice(self) -> tuple[str, str]:
        """What to say when it finds nothing."""
        if self.is_in_run_graph:
            return "This space is a run graph", "See it in Findings or Graph, or pick a store with ctrl+s."
        if self.query or self.filters:
            return "Nothing matches", "Try other words or filters, or press `esc` to see everything."
        return (
            "No memories in this space" if self.space else "No memories yet",
            "Press `a` to add one, or run `lockleaf connect CLIENT` or `lockleaf import FILE`.",
        )

    def request(self, limit: int, cursor: str | None) -> RecallRequest:
        return RecallRequest(
            sessions=0,
            query=self.query or None,
            space=self.space.id if self.space else None,
            cursor=cursor,
            limit=limit,
            budget_tokens=_WHOLE_TEXTS,
            **self.filters.arguments(),
        )
