"""Runs a model through the sentence-transformers extra: from disk, silently, and none of the model's code."""

import logging
import os
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vault.indexes.embedding.windows import MAX_QUERY_CHUNKS, unit_mean, well_formed, windows

# The libraries read these when they are imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"

import torch
import transformers
from sentence_transformers import SentenceTransformer

_LONGEST_WINDOW_TOKENS = 512
_PASSAGE_PROMPTS = ("document", "passage", "corpus")


class TorchEmbedder:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        torch.set_num_threads(1)
        transformers.logging.set_verbosity(logging.CRITICAL)
        transformers.logging.disable_progress_bar()
        logging.getLogger("sentence_transformers").setLevel(logging.CRITICAL)
        self._model = SentenceTransformer(
            str(folder),
            device="cpu",
            local_files_only=True,
            trust_remote_code=False,
            token=False,
            model_kwargs={"use_safetensors": True},
        ).eval()
        self._tokenizing = threading.Lock()
        self._window = min(self._model.max_seq_length or _LONGEST_WINDOW_TOKENS, _LONGEST_WINDOW_TOKENS)
        prompts = self._model.prompts
        self._query_prompt = self._tokens(prompts.get("query") or "")
        self._passage_prompt = self._tokens(next(filter(None, map(prompts.get, _PASSAGE_PROMPTS)), ""))
        # Whatever special tokens the tokenizer puts around a text go around each chunk.
        bare, framed = self._tokens("a"), self._model.tokenizer("a")["input_ids"]
        start = framed.index(bare[0])
        self._before, self._after = framed[:start], framed[start + len(bare) :]
        self.dimensions = len(self._embed_chunk(bare))

    def embed_query(self, text: str) -> NDArray[np.float32]:
        chunks = self._chunks(self._query_prompt, text)[:MAX_QUERY_CHUNKS]
        return unit_mean(np.stack([self._embed_chunk(chunk) for chunk in chunks]))

    def embed_passages(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        return [
            np.stack([self._embed_chunk(chunk) for chunk in self._chunks(self._passage_prompt, text)])
            for text in texts
        ]

    def _chunks(self, prompt: list[int], text: str) -> list[list[int]]:
        size = self._window - len(self._before) - len(self._after) - len(prompt)
        return [prompt + window for window in windows(self._tokens(text), size)]

    def _tokens(self, text: str) -> list[int]:
        with self._tokenizing:
            return list(self._model.tokenizer(well_formed(text), add_special_tokens=False)["input_ids"])

    def _embed_chunk(self, tokens: list[int]) -> NDArray[np.float32]:
        ids = torch.tensor([[*self._before, *tokens, *self._after]])
        with torch.inference_mode():
            output = self._model({"input_ids": ids, "attention_mask": torch.ones_like(ids)})
        return unit_mean(output["sentence_embedding"].float().numpy())
