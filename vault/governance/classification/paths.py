"""Masks credentials in paths and URLs, which come back in `status`, errors and the audit log."""

import re
from typing import TypeVar

from vault.governance.classification.classifier import Classifier
from vault.model.base import Model
from vault.text.detection import mask

ModelT = TypeVar("ModelT", bound=Model)

_LONG_WORD = re.compile(r"\S{12,}")


def masked_paths(classifier: Classifier, text: str) -> str:
    """Word by word, so that the message around a path is never taken for a label. Personal data stays."""

    def masked(word: re.Match[str]) -> str:
        return mask(word[0], [hit for hit in classifier.detector.scan(word[0]) if hit.kind == "credential"])

    return _LONG_WORD.sub(masked, text)


def with_masked_paths(classifier: Classifier, state: ModelT) -> ModelT:
    """A copy, with `masked_paths` applied to each of its texts."""

    def masked(value: object) -> object:
        if isinstance(value, Model):
            return with_masked_paths(classifier, value)
        if isinstance(value, list):
            return list(map(masked, value))
        return masked_paths(classifier, value) if type(value) is str else value

    return state.model_copy(update={name: masked(value) for name, value in state})
