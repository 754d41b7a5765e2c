"""Where every command starts. A plain `hook` runs from here, since loading Click would double its time."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_HOOK_OPTIONS = {"--agent", "--project", "--run-id"}
_LONGEST_VALUE = 200


def main() -> None:
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] and None not in (sys.stdin, sys.stdout, sys.stderr):
        _run_plain_hook(sys.argv[2], sys.argv[3:])
    from app.cli.main import main as run

    run()


def _run_plain_hook(client: str, words: list[str]) -> None:
    """Ends the process, unless the command line has something that Click should read or refuse."""
    from app.hook.answer import answer
    from app.hook.dialects import DIALECTS

    options = dict(zip(words[::2], words[1::2], strict=False))
    is_paired = len(words) == 2 * len(options) and options.keys() <= _HOOK_OPTIONS
    if not (client in DIALECTS and is_paired and all(map(_is_plain, options.values()))):
        return
    project = Path(options["--project"]) if "--project" in options else None
    with suppress(BrokenPipeError, KeyboardInterrupt):
        answer(client, options.get("--agent"), project, options.get("--run-id"))
    # All is written, and the client would wait for the interpreter's own clearing up too.
    os._exit(0)


def _is_plain(value: str) -> bool:
    is_text = value.isascii() and value.isprintable() and len(value) <= _LONGEST_VALUE
    return is_text and bool(value.strip()) and not value.startswith("~")
