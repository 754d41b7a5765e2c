"""Runs a BERT-style sentence model on onnxruntime: on the caller's thread, silently, with no telemetry.

Each chunk runs alone. A quantized model picks its scales from the whole batch, so batching would make a
text's vector depend on its neighbours; on one thread it would gain little.
"""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vault.indexes.embedding.tokenizing import open_tokenizer
from vault.indexes.embedding.windows import MAX_QUERY_CHUNKS, unit_mean, well_formed, windows

# The import alone would write a device id and try the network.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

WINDOW_TOKENS = 256
_TEXT_TOKENS = WINDOW_TOKENS - 2  # The start and end tokens take two places.
_LOG_FATAL_ONLY = 4


class OnnxEmbedder:
    def __init__(self, name: str, tokenizer: Path, weights: Path, *, pools_first: bool = False) -> None:
        """`pools_first`: the first token's vector stands for the text, and not the mean of them all."""
        self.name = name
        self._pooled = slice(1 if pools_first else None)
        self._tokens, (self._start, self._end) = open_tokenizer(tokenizer)
        self._session = _open_session(weights)
        self._input_names = [model_input.name for model_input in self._session.get_inputs()]
        self.dimensions = len(self._embed_chunk([]))

    def embed_query(self, text: str) -> NDArray[np.float32]:
        chunks = self._chunks(text)[:MAX_QUERY_CHUNKS]
        return unit_mean(np.stack([self._embed_chunk(chunk) for chunk in chunks]))

    def embed_passages(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        return [np.stack([self._embed_chunk(chunk) for chunk in self._chunks(text)]) for text in texts]

    def _chunks(self, text: str) -> list[list[int]]:
        return windows(self._tokens(well_formed(text)), _TEXT_TOKENS)

    def _embed_chunk(self, tokens: list[int]) -> NDArray[np.float32]:
        ids = np.array([[self._start, *tokens, self._end]], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        token_vectors = self._session.run(None, {name: inputs[name] for name in self._input_names})[0]
        return unit_mean(token_vectors[0, self._pooled, :])


def _open_session(weights: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(_LOG_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _LOG_FATAL_ONLY
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    # An arena would keep the memory of the longest text for good.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    # The fallback to another provider prints to stdout.
    return onnxruntime.InferenceSession(
        str(weights), options, providers=["CPUExecutionProvider"], enable_fallback=False
    )
