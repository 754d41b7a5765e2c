"""What the engine needs of an embedding model. Importing this loads no model runtime."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vault.retrieval.embedding import model_files
from vault.retrieval.embedding.model_files import (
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
    folder = model_files.find_model(model)
    weights = model_files.find_weights(folder) if folder else None
    if folder is None or weights is None:
        raise model_unavailable("is missing", model)
    try:
        weights_digest = model_files.digest(weights)
    except OSError as error:
        raise model_unavailable(f"can't be read ({error.strerror})", model) from error
    is_pinned = weights_digest == WEIGHTS.sha256
    if not model_files.chosen_folder() and not (is_pinned and TOKENIZER.is_intact(folder)):
        raise model_unavailable("is damaged", model)

    from vault.retrieval.embedding.onnx_embedder import OnnxEmbedder

    # Other weights get another name, so that their vectors are never mixed with the default's.
    name = DEFAULT_MODEL if is_pinned else f"{model}@{weights_digest[:12]}"
    try:
        return OnnxEmbedder(name, folder / TOKENIZER.name, weights)
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise model_unavailable(f"is damaged ({type(error).__name__})", model) from error
