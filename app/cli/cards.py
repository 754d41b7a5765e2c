"""A request's card as text. What matters most comes last, next to the question."""

from collections.abc import Sequence

from app.cli import layout
from vault.model.approvals import NEVER, Approval, Grant, VerifiedSecret
from vault.model.cards import Row, Source, card, grant_scope
from vault.model.display import counted, printable

_HEADINGS: dict[Source, str] = {
    "claimed": "The asker claims:",
    "observed": "The keeper observed:",
    "verified": "Verified with your key:",
    "asked": "Asked for:",
}


def full_card(request: Approval, secret: VerifiedSecret | None) -> str:
    rows = card(request, secret)
    blocks = [_block(row) for row in rows if row.is_block]
    # A long block scrolls off the screen, so the card itself says that there is one.
    rows = [_pointer(row) if row.is_block else row for row in rows]
    if request.memory and request.kind != "write":
        rows.append(Row("Id", secret.id, "verified") if secret else Row("Id", request.memory, "asked"))
    return "\n".join([_title(request), *blocks, *_groups(rows)])


def listed_card(request: Approval) -> str:
    """Without a key nothing is verified. Other headers and the body are left to `full_card`."""
    return "\n".join([_title(request), *_groups(card(request, None))])


def grant_card(grant: Grant) -> str:
    values = {
        "Request": grant.id,
        "Kind": grant.kind,
        "Asked": grant.requested_at,
        **{row.label: row.text for row in card(grant, None) if row.source in ("claimed", "observed")},
        "For": grant.title,
        "It may": grant_scope(grant),
        "While": grant.while_runs and f"{grant.while_runs} runs",
        "Until": None if grant.expires_at == NEVER else grant.expires_at,
    }
    return layout.fields(values)


def _title(request: Approval) -> str:
    return f"Request {request.id} ({request.kind}), asked {layout.one_line(request.requested_at)}"


def _groups(rows: Sequence[Row]) -> list[str]:
    lines = []
    for source, heading in _HEADINGS.items():
        if values := {row.label: row.text for row in rows if row.source == source and not row.is_block}:
            lines += [heading, layout.quoted(layout.fields(values))]
    return lines + [f"Warning: {layout.one_line(row.text)}" for row in rows if row.source == "warning"]


def _pointer(block: Row) -> Row:
    lines = counted(block.text.count("\n") + 1, "line")
    return Row(block.label, f"{lines}, shown above", block.source)


def _block(row: Row) -> str:
    """Each line has a bar before it, so that none can pass for a field."""
    heading = f"{row.label}, verified with your key:" if row.source == "verified" else f"{row.label}:"
    return "\n".join([heading, *(f"  | {line}" for line in printable(row.text).split("\n"))])
