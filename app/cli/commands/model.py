"""The embedding model: which one is used, and its files."""

from pathlib import Path

import click

from app.admin import control
from app.admin.embedding_model import change_model, model_choice
from app.cli import layout, streams
from app.cli.commands.locking import model_change
from app.cli.options import command, group
from app.cli.progress import progress_bar
from app.cli.session import Session
from vault.errors import Unavailable
from vault.indexes.embedding import other_models
from vault.indexes.embedding.model_files import fetch_model
from vault.model.embedding_model import DEFAULT_MODEL
from vault.operations.base import Nothing
from vault.operations.policy import SHOW_POLICY
from vault.operations.status import STATUS

model = group(
    "model",
    "Show or change the model that finds memories by meaning.",
    example="lockleaf model\nlockleaf model use all-mpnet-base-v2\nlockleaf model fetch",
)


def _show(context: click.Context) -> None:
    if context.invoked_subcommand:
        return
    session = context.ensure_object(Session)
    state = session.client.call(STATUS, Nothing())
    problems = [problem for problem in state.problems if problem.startswith(("embedding", "model"))]
    has_extra = other_models.has_extra()
    facts = {
        "Model": state.model or "none, so recall is by keyword",
        "Next model": model_change(state),
        "Unindexed": state.unindexed,
        "sentence-transformers": "installed" if has_extra else "not installed",
    }
    shown = state.model_dump(include={"model", "next_model", "to_reembed", "unindexed"})
    session.print(
        {**shown, "sentence_transformers": has_extra, "problems": problems},
        "\n".join([layout.fields(facts), *(f"warning: {problem}" for problem in problems)]),
    )


model.invoke_without_command = True
model.callback = click.pass_context(_show)


def fetch_with_progress(name: str = DEFAULT_MODEL, *, again: bool = False) -> Path:
    with progress_bar(f"Fetching {name}") as report:
        if name == DEFAULT_MODEL:
            return fetch_model(report)
        return other_models.fetch(name, report, again=again)


@command(parent=model, example="lockleaf model fetch")
@click.argument("name", required=False)
def fetch(session: Session, name: str | None) -> None:
    """Download a model, or mend a damaged copy.

    With no NAME it is the vault's model, or the default while the vault is locked. An unlocked vault
    starts to use it by itself.
    """
    chosen = model_choice(name) if name else _vaults_model(session)
    folder = fetch_with_progress(chosen, again=True)
    session.print({"model": chosen, "folder": str(folder)}, f"{chosen} is ready in {folder}")


@command(
    parent=model,
    example="lockleaf model use all-mpnet-base-v2\nlockleaf model use ./my-model\nlockleaf model use default",
)
@click.argument("name", metavar="NAME|FOLDER")
def use(session: Session, name: str) -> None:
    """Change to a Hugging Face model, a model in a folder, or `default`.

    It needs the passphrase. Memories are embedded again in the background, and recall uses the old
    model until that is done.
    """
    if not name:
        raise click.BadParameter("is empty.")
    chosen = model_choice(name)
    changed = change_model(session.reviewer, chosen, fetch_with_progress)
    session.print(
        {"model": chosen, "changed": changed},
        f"Changing to {chosen} in the background; `lockleaf model` shows how far it is."
        if changed
        else f"The model is {chosen} already.",
    )


def _vaults_model(session: Session) -> str:
    if not control.status(session.home, session.identity).unlocked:
        return DEFAULT_MODEL
    return str(session.client.call(SHOW_POLICY, Nothing()).policy["retrieval"]["model"])


def fetch_or_warn() -> list[str]:
    """Fetches the default model. A vault works without it, so a failure is a warning, also returned."""
    try:
        fetch_with_progress()
    except Unavailable as error:
        streams.warn(warning := f"Recall is keyword-only for now. {error.message}")
        return [warning]
    return []
