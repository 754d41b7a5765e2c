"""Changes the vault's embedding model."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from vault.errors import Invalid, Unavailable
from vault.model.embedding_model import checked_model, is_folder
from vault.operations.policy import SET_POLICY, SetPolicyRequest

if TYPE_CHECKING:
    from app.client.reviewer import Reviewer


def change_model(reviewer: "Reviewer", chosen: str, fetch: Callable[[str], object]) -> bool:
    """Fetches the model if need be, and tries it first. False if it is the vault's model already."""
    if problem := _trial(chosen):
        if is_folder(chosen):
            raise Unavailable(problem)
        fetch(chosen)
        if problem := _trial(chosen):
            raise Unavailable(problem)
    text = json.dumps({"retrieval": {"model": chosen}}, ensure_ascii=False)
    return bool(reviewer.call(SET_POLICY, SetPolicyRequest(text=text)).changed)


def _trial(name: str) -> str | None:
    """Says why the model can't run. A process of its own keeps the runtimes, and a crash, out of this one."""
    command = [sys.executable, "-P", "-m", "vault.indexes.embedding.trial", name]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode == 0:
        return None
    return done.stdout.strip() or f"The embedding model {name} crashed its runtime. Choose another."


def model_choice(name: str) -> str:
    """A typed model name or folder, as the policy spells it."""
    folder = os.path.expanduser(os.fsdecode(name.encode(errors="surrogateescape")))  # noqa: PTH111
    if name.startswith((".", "~", "/")) or (os.path.isdir(folder) and name != "default"):  # noqa: PTH112
        name = os.path.abspath(folder)  # noqa: PTH100 (keeps links as they are)
    try:
        return checked_model(name)
    except ValueError as error:
        raise Invalid(f"That is no model: {error}.") from None
