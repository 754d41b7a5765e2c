"""The embedding model's files."""

from pathlib import Path

from app.cli.options import command, group
from app.cli.progress import progress_bar
from app.cli.session import Session
from vault.retrieval.embedding.model_files import DEFAULT_MODEL, fetch_model

model = group("model", "Manage the model that finds memories by meaning.", example="lockleaf model fetch")


def fetch_with_progress() -> Path:
    with progress_bar(f"Fetching {DEFAULT_MODEL}") as report:
        return fetch_model(report)


@command(parent=model, example="lockleaf model fetch")
def fetch(session: Session) -> None:
    """Download the model, or mend a damaged copy.

    An unlocked vault starts to use it by itself.
    """
    folder = fetch_with_progress()
    session.print({"model": DEFAULT_MODEL, "folder": str(folder)}, f"{DEFAULT_MODEL} is ready in {folder}")
