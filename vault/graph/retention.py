"""Finds the keys of nodes by where their countdowns stand."""

from collections.abc import Collection
from datetime import datetime

from vault.model.vocabulary import Level
from vault.storage.database import Database, as_list


class Retention:
    def __init__(self, db: Database) -> None:
        self._db = db

    def to_review(
        self, now: datetime, uptime: float, space_ids: Collection[str] | None, limit: int
    ) -> list[int]:
        """Those that are due a warning, a change of state or erasure, in those spaces or in all."""
        in_spaces = "(?3 IS NULL OR space IN (SELECT value FROM json_each(?3)))"
        select = f"""SELECT key FROM nodes WHERE review_at <= ?1 AND {in_spaces} UNION ALL
            SELECT key FROM nodes WHERE erasable_uptime <= ?2 AND expires_at <= ?1 AND {in_spaces} LIMIT ?4"""
        spaces = None if space_ids is None else as_list(space_ids)
        return list(dict.fromkeys(self._db.column(select, (now.timestamp(), uptime, spaces, limit))))

    def past_ttl(self, now: datetime) -> list[int]:
        """Those whose ttl has run out. Such a node is reviewed at its end, and one to be warned before it."""
        condition = "review_at <= ? AND review_at = expires_at AND body ->> 'ttl_at' NOTNULL"
        return self._db.column(f"SELECT key FROM nodes WHERE {condition}", (now.timestamp(),))

    def forgotten(self, now: datetime, space_id: str | None, level: Level | None) -> list[int]:
        """The memories that are forgotten, and can still be brought back."""
        select = """SELECT key FROM nodes WHERE hidden AND fate = 'deleted' AND expires_at > ?1
            AND body -> 'head' ISNULL
            AND (?2 IS NULL OR space = ?2) AND (?3 IS NULL OR iif(sealed, 'secret', read_level) = ?3)"""
        return self._db.column(select, (now.timestamp(), space_id, level and level.value))

    def sealed(self) -> list[int]:
        return self._db.column("SELECT key FROM nodes WHERE sealed")
