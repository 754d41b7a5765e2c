"""Masks the credentials that a server hands out, which would otherwise land in a transcript."""

import json
from contextlib import suppress

from vault.governance.classification.classifier import Classifier
from vault.model.graph import Content
from vault.text.detection import Hit, mask


def without_credentials(classifier: Classifier, text: str, *, and_personal: bool) -> str:
    """JSON stays JSON, unless a credential could be masked in no other way."""
    kind = None if and_personal else "credential"

    def in_place(text: str) -> str:
        return mask(text, [hit for hit in classifier.detector.scan(text) if kind in (None, hit.kind)], _mark)

    masked = in_place(text)
    if masked == text or _is_json(masked) or not _is_json(text):
        return masked
    # A mask stands for a number, or has cut through an escape.
    with suppress(RecursionError):
        found = classifier.scan(Content(text="reply", metadata={"reply": json.loads(text)}))
        masked = in_place(json.dumps(found.replaced(_mark, kind).metadata["reply"]))
    return masked


def _mark(hit: Hit, value: str) -> str:
    return f"[MASKED:{hit.rule}]"


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
