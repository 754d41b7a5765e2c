"""What the engine needs of an embedding model. Importing this loads no model runtime."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vault.errors import Unavailable
from vault.indexes.embedding import model_files, other_models
from vault.indexes.embedding.model_files import (
    DEFAULT_MODEL,
    TOKENIZER,
    WEIGHTS,
    model_unavailable,
)


class Embedder(Protocol):
    """Safe to call from several threads. Vectors are comparable only under the same `name`."""

    name: str
    dimensions: int

    def embed_query(self, text: str) -> NDArray[np.float32]:
        """One vector of unit length."""

    def embed_passages(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """For each text, a (chunks, dimensions) array of unit vectors, whatever the other texts are."""


def load_embedder(model: str = DEFAULT_MODEL) -> Embedder:
    """Loads the model from disk, never from the network. Raises `Unavailable` if it can't."""
    if model == DEFAULT_MODEL:
        return _load_default()
    try:
        return _load_other(model, other_models.find(model))
    except Unavailable:
        raise
    except Exception as error:  # The runtimes' errors share no narrower base.
        raise other_models.unavailable(
            model,
            f"can't be loaded ({type(error).__name__}): it is damaged, is no text embedding model, or needs "
            "code of its own. Run `lockleaf model fetch` to mend a download, or choose another",
        ) from error


def _load_other(model: str, folder: Path) -> Embedder:
    weights, tokenizer = model_files.find_weights(folder), folder / TOKENIZER.name
    has_safetensors = other_models.has_safetensors(folder)
    if weights and tokenizer.is_file() and not (has_safetensors and other_models.has_extra()):
        from vault.indexes.embedding.onnx_embedder import OnnxEmbedder

        name = _onnx_name(folder, model_files.digest(weights))
        return OnnxEmbedder(name, tokenizer, weights, pools_first=_pools_first(folder))
    if not has_safetensors:
        raise other_models.unavailable(
            model,
            f"is incomplete: {folder} needs {TOKENIZER.name} and model.onnx, "
            "or a sentence-transformers model with safetensors weights",
        )
    other_models.require_extra(model)

    from vault.indexes.embedding.torch_embedder import TorchEmbedder

    return TorchEmbedder(f"torch@{other_models.fingerprint(folder)}", folder)


def _onnx_name(folder: Path, weights_digest: str) -> str:
    """Names go by content, so a folder that is moved keeps its vectors."""
    if weights_digest == WEIGHTS.sha256 and TOKENIZER.is_intact(folder) and not _pools_first(folder):
        return DEFAULT_MODEL
    return f"onnx@{weights_digest[:12]}-{other_models.fingerprint(folder)}"


def _pools_first(folder: Path) -> bool:
    path = folder / "1_Pooling" / "config.json"
    pooling = json.loads(path.read_bytes()) if path.is_file() else {}
    return bool(pooling.get("pooling_mode_cls_token")) or pooling.get("pooling_mode") == "cls"


def _load_default() -> Embedder:
    folder = model_files.find_model()
    weights = model_files.find_weights(folder) if folder else None
    if folder is None or weights is None:
        raise model_unavailable("is missing")
    try:
        weights_digest = model_files.digest(weights)
    except OSError as error:
        raise model_unavailable(f"can't be read ({error.strerror})") from error
    is_pinned = weights_digest == WEIGHTS.sha256
    if not model_files.chosen_folder() and not (is_pinned and TOKENIZER.is_intact(folder)):
        raise model_unavailable("is damaged")

    from vault.indexes.embedding.onnx_embedder import OnnxEmbedder

    # Other weights get another name, so that their vectors are never mixed with the default's.
    name = DEFAULT_MODEL if is_pinned else f"{DEFAULT_MODEL}@{weights_digest[:12]}"
    try:
        return OnnxEmbedder(name, folder / TOKENIZER.name, weights)
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise model_unavailable(f"is damaged ({type(error).__name__})") from error
