"""The columns of the table of named secrets. No value ever reaches it."""

from collections.abc import Callable
from datetime import datetime

from textual.content import Content

from vault.operations.secrets import NamedSecret
from widgets.fields import Field
from widgets.line_table import Column
from widgets.text import dotted, line, place_name
from widgets.times import relative


def store_of(secret: NamedSecret) -> str:
    return place_name(f"{secret.project or secret.location.value}/{secret.context}")


def secret_columns(now: Callable[[], datetime]) -> list[Column[NamedSecret]]:
    return [
        Column("Name", lambda secret, _: line(secret.name, "bold $secret"), share=6),
        Column("Store", lambda secret, _: line(store_of(secret)), share=4),
        Column(
            "Host", lambda secret, _: line(secret.host) if secret.host else line("any", "$muted"), share=7
        ),
        Column("Stored by", _stored_by, share=4),
        Column("Set", lambda secret, _: line(relative(secret.set_at, now()), "$muted"), 14, needs=90),
    ]


def secret_fields(secret: NamedSecret, now: datetime) -> list[Field]:
    return [
        ("Name", dotted(line(secret.name, "bold $secret"), line(store_of(secret)))),
        ("Sent to", line(f"only {secret.host}" if secret.host else "any host that you approve")),
        ("Stored by", dotted(_stored_by(secret, 0), line(relative(secret.set_at, now), "$muted"))),
    ]


def _stored_by(secret: NamedSecret, _width: int) -> Content:
    if secret.replaced_by_agent:
        return line(f"▲ replaced by {secret.stored_by or 'an agent'}", "$warning")
    return line(secret.stored_by) if secret.stored_by else line("not recorded", "$muted")
