"""Finds and fetches any model but the default. Only `fetch` uses the network."""

import hashlib
import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from vault.errors import Unavailable
from vault.indexes.embedding import model_files
from vault.model.embedding_model import is_folder

_SETTINGS = (".json", ".txt", ".model")
_WEIGHTS = ".safetensors"
_OTHER_RUNTIMES = ("onnx/", "openvino/")


def unavailable(model: str, problem: str) -> Unavailable:
    return Unavailable(f"The embedding model {model} {problem}.")


def has_extra() -> bool:
    return find_spec("sentence_transformers") is not None


def require_extra(model: str) -> None:
    if not has_extra():
        raise unavailable(
            model,
            "needs the sentence-transformers extra. In Lockleaf's source folder, run "
            "`pip install '.[sentence-transformers]'` with the pip of Lockleaf's own venv",
        )


def find(model: str) -> Path:
    if is_folder(model):
        folder = Path(os.path.expanduser(model))  # noqa: PTH111 (never raises)
        if not os.path.isdir(folder):  # noqa: PTH112 (never raises)
            raise unavailable(model, "is missing: there is no such folder. Run `lockleaf model use FOLDER`")
        return folder
    stored = model_files.cache() / f"models--{_repository(model).replace('/', '--')}"
    try:
        return stored / "snapshots" / (stored / "refs" / "main").read_text(encoding="utf-8").strip()
    except OSError:
        raise unavailable(model, f"is missing. Run `lockleaf model use {model}` while online") from None


def fetch(model: str, progress: Callable[[int, int], None] | None = None, *, again: bool = False) -> Path:
    """Downloads the settings and safetensors weights that the cache lacks: never code, never a pickle."""
    if is_folder(model):
        return find(model)
    require_extra(model)

    from vault.indexes.embedding.download import download, file_sizes

    repository = _repository(model)
    try:
        sizes = file_sizes(repository, _is_needed, model_files.cache())
        if not any(name.endswith(_WEIGHTS) for name in sizes):
            raise Unavailable("it has no safetensors weights")
        download(repository, "main", sizes, model_files.cache(), progress, again=again)
    except Unavailable as error:
        raise unavailable(
            model,
            f"could not be downloaded: {error.message}. Check the name and the network, or give a folder",
        ) from error
    return find(model)


def has_safetensors(folder: Path) -> bool:
    return any(folder.glob(f"*{_WEIGHTS}"))


def fingerprint(folder: Path) -> str:
    """Changes with the weights, the tokenizer or the pooling."""
    files = [path for pattern in ("*", "*/*") for path in sorted(folder.glob(pattern)) if path.is_file()]
    digests = [model_files.digest(path) for path in files if _is_needed(path.relative_to(folder).as_posix())]
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:12]


def _is_needed(name: str) -> bool:
    return name.endswith((*_SETTINGS, _WEIGHTS)) and not name.startswith((".", *_OTHER_RUNTIMES))


def _repository(model: str) -> str:
    return model if "/" in model else f"sentence-transformers/{model}"
