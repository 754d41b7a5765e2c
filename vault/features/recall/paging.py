"""Pages of results, within a token budget."""

import numpy as np

from vault.access.cursors import cursor_at, offset_in, place_in
from vault.indexes.catalog import Catalog, Mask
from vault.limits import BYTES_PER_TOKEN
from vault.model.base import Model


def tokens_for(size: int) -> int:
    return -(-size // BYTES_PER_TOKEN)


def tokens_in(part: Model) -> int:
    return tokens_for(len(part.model_dump_json().encode()))


def newest_first(catalog: Catalog, allowed: Mask, cursor: str | None, count: int) -> list[int]:
    keys = np.flatnonzero(allowed)
    times = catalog.at[keys]
    if cursor is not None:
        time, key = place_in(cursor, 2, "after")
        older = (times < time) | ((times == time) & (keys < key))
        keys, times = keys[older], times[older]
    if len(keys) > count:
        recent = times >= np.partition(times, -count)[-count]
        keys, times = keys[recent], times[recent]
    return list(keys[np.lexsort((-keys, -times))][:count].tolist())


def cursor_after(catalog: Catalog, key: int) -> str:
    """The cursor past a memory. It names a place and not a count, so that writes shift no page."""
    return cursor_at(float(catalog.at[key]), key, kind="after")


def cursor_at_rank(rank: int) -> str:
    return cursor_at(rank, kind="rank")


def rank_of(cursor: str | None) -> int:
    return min(offset_in(cursor, "rank"), 10**6)
