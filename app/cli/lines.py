"""Output for commands that go on until they are stopped: one flushed line for each thing that happens."""

import json
import threading

from app.cli import streams
from vault.model.base import Model

_turn = threading.Lock()


def print_line(as_json: bool, value: Model, text: str) -> None:
    with _turn:
        streams.print_text(json.dumps(value.model_dump(mode="json")) if as_json else text)
