"""What a person is shown of a command or a held write: all of it but its credentials and personal data."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from vault.governance.classification.classifier import Classifier
from vault.governance.classification.scan_result import sealed_mark
from vault.model.base import Request
from vault.model.graph import Content
from vault.model.vocabulary import Level

_LEVEL_FIELDS = ("level", "classification")
_SHOWN_OF_A_SECRET = {*_LEVEL_FIELDS, "location", "context", "tier", "ttl", "supersedes"}


def masked_command(classifier: Classifier, command: Sequence[str]) -> list[str]:
    """The command's words, masked. It is also scanned as one line, since a flag can give a word away."""
    hits = sorted(classifier.detector.scan(" ".join(command)), key=lambda hit: -hit.start)
    words, start = [], 0
    for word in command:
        shown, end = word, start + len(word)
        for hit in hits:
            if hit.start < end and start < hit.end:
                shown = shown[: max(hit.start - start, 0)] + sealed_mark(hit, "") + shown[hit.end - start :]
        words.append(classifier.masked(word) if shown == word else shown)
        start = end + 1
    return words


def preview_of(classifier: Classifier, request: Request) -> list[str]:
    """A line for each value in the request, its text first."""
    fields = _without_declared_secrets(classifier, request.model_dump(mode="json", exclude_defaults=True))
    if "key" in fields and "value" in fields:
        # The key may be all that shows the value to be a password.
        fields["value"] = {fields["key"]: fields["value"]}
    masked = classifier.scan(Content(text="request", metadata=fields)).replaced(sealed_mark).metadata
    leading = {name: masked[name] for name in ("title", "text", "items", "entries") if name in masked}
    return list(_lines("", leading | masked))


def _without_declared_secrets(classifier: Classifier, value: Any, is_secret: bool = False) -> Any:
    if isinstance(value, list):
        return [_without_declared_secrets(classifier, item, is_secret) for item in value]
    if not isinstance(value, dict):
        return value
    is_secret = is_secret or any(value.get(name) == Level.SECRET for name in _LEVEL_FIELDS)
    items = value.get("items")
    # Fields beside `items` apply to each of them, so one secret item makes those secret too.
    shares = isinstance(items, list) and any(
        isinstance(item, dict) and item.get("level") == Level.SECRET for item in items
    )
    shown: dict[str, Any] = {}
    for name, inner in value.items():
        if name == "items" or name in _SHOWN_OF_A_SECRET or not (is_secret or shares):
            shown[name] = _without_declared_secrets(classifier, inner, is_secret)
        elif name == "title" and isinstance(inner, str) and isinstance(value.get("text"), str):
            shown[name] = classifier.declared_secret(
                Content(text=value["text"], title=inner or "-")
            ).visible.text
        else:
            shown[name] = "[SEALED:secret]"
    return shown


def _lines(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _lines(f"{path}.{name}" if path else name, inner)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for number, item in enumerate(value):
            yield from _lines(f"{path}[{number}]", item)
    else:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        yield " ".join(f"{path}: {text}".splitlines())
