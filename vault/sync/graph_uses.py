"""A run graph's last use travels like a memory's, so that it is idle only when idle everywhere."""

from datetime import datetime
from typing import TYPE_CHECKING

from vault.model.graph import Space

if TYPE_CHECKING:
    from vault.engine import Engine

RESOLUTION_SECONDS = 3600
_TOLD = "sync:used:"


def of_open_graphs(engine: "Engine", *, untold_only: bool) -> dict[str, float]:
    spaces = [space for space in engine.graph.spaces if space.kind == "run" and space.closed_at is None]
    uses = {space.id: engine.lifetimes.last_access(space).timestamp() for space in spaces}
    return {
        space.id: uses[space.id]
        for space in spaces
        if uses[space.id] - _told(engine, space, untold_only) >= RESOLUTION_SECONDS
    }


def note_told(engine: "Engine", uses: dict[str, float]) -> None:
    for space_id, used_at in uses.items():
        engine.db.set_local(_TOLD + space_id, used_at)


def take(engine: "Engine", space: Space, used_at: datetime) -> None:
    if space.closed_at is None and used_at > engine.lifetimes.last_access(space):
        engine.lifetimes.note_access(space, used_at)
        note_told(engine, {space.id: used_at.timestamp()})


def _told(engine: "Engine", space: Space, is_remembered: bool) -> float:
    return float((is_remembered and engine.db.local(_TOLD + space.id)) or space.created_at.timestamp())
