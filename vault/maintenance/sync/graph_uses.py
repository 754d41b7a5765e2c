"""A run graph's last use travels like a memory's, so that it is idle only when idle everywhere."""

from datetime import datetime

from vault.access.services import Services
from vault.model.graph import Space

RESOLUTION_SECONDS = 3600
_TOLD = "sync:used:"


def of_open_graphs(services: Services, *, untold_only: bool) -> dict[str, float]:
    spaces = [space for space in services.graph.spaces if space.kind == "run" and space.closed_at is None]
    uses = {space.id: services.governance.lifetimes.last_access(space).timestamp() for space in spaces}
    return {
        space.id: uses[space.id]
        for space in spaces
        if uses[space.id] - _told(services, space, untold_only) >= RESOLUTION_SECONDS
    }


def note_told(services: Services, uses: dict[str, float]) -> None:
    for space_id, used_at in uses.items():
        services.db.set_local(_TOLD + space_id, used_at)


def take(services: Services, space: Space, used_at: datetime) -> None:
    if space.closed_at is None and used_at > services.governance.lifetimes.last_access(space):
        services.governance.lifetimes.note_access(space, used_at)
        note_told(services, {space.id: used_at.timestamp()})


def _told(services: Services, space: Space, is_remembered: bool) -> float:
    return float((is_remembered and services.db.local(_TOLD + space.id)) or space.created_at.timestamp())
