"""Numbered steps from an empty file to today's format. A step and its record share one transaction."""

import secrets
from collections.abc import Callable, Sequence

from vault.crypto.keys import KEY_BYTES, random_id
from vault.errors import Unavailable
from vault.storage import schema_1, schema_2, schema_3, schema_4
from vault.storage.database import Database

Step = Callable[[Database], None]


def _running(statements: Sequence[str]) -> Step:
    def step(db: Database) -> None:
        for statement in statements:
            db.execute(statement)

    return step


def _format_1(db: Database) -> None:
    _running(schema_1.STATEMENTS)(db)
    db.set_local("id_key", secrets.token_bytes(KEY_BYTES))
    db.set_local("replica", random_id())


STEPS: Sequence[Step] = (
    _format_1,
    _running(schema_2.STATEMENTS),
    _running(schema_3.STATEMENTS),
    _running(schema_4.STATEMENTS),
)


def migrate(db: Database, steps: Sequence[Step] = STEPS, back_up: Callable[[], None] = lambda: None) -> None:
    with db.transaction():
        version: int = db.value("PRAGMA user_version")
    if version > len(steps):
        raise Unavailable(
            f"this vault has format {version}, and this Lockleaf reads up to {len(steps)}. "
            "It was left untouched; upgrade Lockleaf"
        )
    if 0 < version < len(steps):
        back_up()
    for number, step in enumerate(steps[version:], version + 1):
        with db.transaction():
            step(db)
            db.execute(f"PRAGMA user_version = {number}")
