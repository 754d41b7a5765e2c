"""The credentials to rotate, because agents could read them."""

import click

from app.cli import layout
from app.cli.options import command, group
from app.cli.session import Session
from vault.operations.base import Nothing
from vault.operations.exposures import DISMISS, LIST_EXPOSED, Dismissed, DismissRequest, Exposure

exposed = group(
    "exposed",
    "List the credentials that agents could read, to rotate them.",
    example="lockleaf exposed list\nlockleaf exposed dismiss ID",
)

_NEXT = "Rotate each where it was issued, then run `lockleaf exposed dismiss ID`."


@command("list", parent=exposed, example="lockleaf exposed list\nlockleaf exposed list --json")
def list_exposed(session: Session) -> None:
    """List the memories whose credential was readable until an upgrade or a policy masked it."""
    exposures = session.reviewer.call(LIST_EXPOSED, Nothing()).exposures
    told = "\n\n".join([*map(_describe, exposures), _NEXT]) if exposures else "There is nothing to rotate."
    session.print(exposures, told)


@command(parent=exposed, example="lockleaf exposed dismiss ID\nlockleaf exposed dismiss --all")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Empty the list.")
def dismiss(session: Session, ids: tuple[str, ...], everything: bool) -> None:
    """Take rotated credentials off the list. Their memories stay as they are."""
    if bool(ids) == everything:
        raise click.UsageError("Give ids from `lockleaf exposed list`, or --all.")
    if everything:
        ids = tuple(exposure.id for exposure in session.reviewer.call(LIST_EXPOSED, Nothing()).exposures)
    done = Dismissed(dismissed=[], left=0)
    if ids:
        done = session.reviewer.call(DISMISS, DismissRequest.parse({"ids": ids}))
    session.print(done, f"Dismissed {len(done.dismissed):,}; {done.left:,} left to rotate.")


def _describe(exposure: Exposure) -> str:
    return layout.fields(
        {
            "Id": exposure.id,
            "Store": exposure.store,
            "Kind": exposure.kinds,
            "Readable since": exposure.readable_since,
            "Masked": exposure.masked_at,
            "Title": exposure.title,
            "About": exposure.about,
            "Stub": exposure.stub or "(the memory has been erased)",
        }
    )
