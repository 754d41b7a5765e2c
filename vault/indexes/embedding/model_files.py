"""Finds and fetches the default embedding model's files.

Only `fetch_model` uses the network, and importing this module loads no heavy library. The default model
is pinned to one revision and its digests, so stored vectors stay comparable and damage is noticed.
"""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from vault.errors import Unavailable
from vault.model.embedding_model import DEFAULT_MODEL as DEFAULT_MODEL

MODEL_DIR_VARIABLE = "LOCKLEAF_MODEL_DIR"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"


@dataclass(frozen=True)
class PinnedFile:
    name: str
    size: int
    sha256: str

    def is_intact(self, folder: Path) -> bool:
        try:
            return digest(folder / self.name) == self.sha256
        except OSError:
            return False


TOKENIZER = PinnedFile(
    "tokenizer.json",
    711661,
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
)
WEIGHTS = PinnedFile(
    "onnx/model_quantized.onnx",
    22972370,
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
_WEIGHTS_NAMES = (WEIGHTS.name, "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


def find_model() -> Path | None:
    """The folder that holds the model's files: LOCKLEAF_MODEL_DIR if set, else the user's cache."""
    folder = chosen_folder() or _cached_folder()
    if _is_readable(folder / TOKENIZER.name) and find_weights(folder):
        return folder
    return None


def fetch_model(progress: Callable[[int, int], None] | None = None) -> Path:
    """Downloads whichever of the default model's files are missing or damaged, and returns their folder.

    `progress` is given the bytes done and the bytes in all.
    """
    if chosen := chosen_folder():
        if not find_model():
            raise model_unavailable("is missing")
        return chosen
    folder = _cached_folder()
    wanted = [file for file in (TOKENIZER, WEIGHTS) if not file.is_intact(folder)]
    if not wanted:
        return folder

    from vault.indexes.embedding.download import download

    try:
        download(
            REPOSITORY,
            REVISION,
            {file.name: file.size for file in wanted},
            cache(),
            progress,
        )
    except Unavailable as error:
        raise model_unavailable(f"could not be downloaded: {error.message}") from error
    if not all(file.is_intact(folder) for file in wanted):
        raise model_unavailable("arrived damaged")
    return folder


def model_unavailable(problem: str) -> Unavailable:
    """The error for a model that can't be used, with the remedy that fits where it was looked for."""
    contents = f"{TOKENIZER.name} and {WEIGHTS.name}"
    if folder := chosen_folder():
        remedy = (
            f"{MODEL_DIR_VARIABLE} names {folder}: put good copies of {contents} there, "
            "or unset it and run `lockleaf model fetch`."
        )
    else:
        remedy = (
            f"Run `lockleaf model fetch` while online, or set {MODEL_DIR_VARIABLE} to a folder "
            f"that holds {contents} from huggingface.co/{REPOSITORY}."
        )
    return Unavailable(f"The embedding model {DEFAULT_MODEL} {problem}. {remedy}")


def chosen_folder() -> Path | None:
    return _path_from(MODEL_DIR_VARIABLE)


def find_weights(folder: Path) -> Path | None:
    return next((folder / name for name in _WEIGHTS_NAMES if _is_readable(folder / name)), None)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _cached_folder() -> Path:
    return cache() / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION


def cache() -> Path:
    """Where huggingface_hub keeps models, worked out without the cost of importing it."""
    home = _path_from("HF_HOME") or (_path_from("XDG_CACHE_HOME") or Path.home() / ".cache") / "huggingface"
    return _path_from("HF_HUB_CACHE") or _path_from("HUGGINGFACE_HUB_CACHE") or home / "hub"


def _is_readable(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()


def _path_from(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    # Path.expanduser raises for an unknown user, where this leaves a path that is then not found.
    return Path(os.path.expandvars(os.path.expanduser(value))).absolute() if value else None  # noqa: PTH111
