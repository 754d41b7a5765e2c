"""The values, of any shape, that went into or out of Lockleaf as secrets, by a tool or in a shell."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from vault.text.detection.rule import holds

IN_SHELL = re.compile(r"\blockleaf['\"]?\s")
_STORING = re.compile(
    r"""\ssecret\s+set\s|--level[=\s]+['"]?secret|level\\?"\s*:\s*\\?"secret""", re.IGNORECASE
)
_STORED_AS_SECRET = re.compile(r'"level":\s*"secret"|^level: secret$', re.MULTILINE)
_EXPANSION = re.compile(r"\$\{?[A-Z_][A-Z_\d]*\}?|\$\(.*\)|\$")
_HERE_DOCUMENT = re.compile(
    r"""(?<!<)<<-?\s*['"\\]?(\w+)['"]?([^\n]*)\n(.*?)(?:\n[ \t]*\1$|\Z)""", re.DOTALL | re.MULTILINE
)
_JSON_START = re.compile(r"^[ \t]*(?=[{\[])", re.MULTILINE)
_REFUSAL = re.compile(
    r"(?:approval_pending|denied|not_found|locked|unavailable|invalid|no_vault): |Exit code \d"
)
_OPERATORS = "();<>|&\n"
_SWITCHES = ("--json", "--always", "--global", "--any-host")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}
_CONTENT = ("text", "value", "steps", "metadata")


def sent(arguments: Any, is_secret: bool = False) -> Iterator[str]:
    """What a call gave at level secret."""
    if isinstance(arguments, str):
        for value in _json_in(arguments):
            yield from sent(value, is_secret)
    elif isinstance(arguments, list):
        for item in arguments:
            yield from sent(item, is_secret)
    elif isinstance(arguments, Mapping):
        if level := arguments.get("level"):
            is_secret = is_secret or str(level).strip().lower() == "secret"
        for name, value in arguments.items():
            if name not in _CONTENT:
                yield from sent(value, is_secret)
            elif is_secret and not arguments.get("sealed"):
                yield from _leaves(value)


def answered(tool: str, arguments: Mapping[str, Any], output: str, failed: bool) -> Iterator[str]:
    if tool == "reveal" and not failed:
        yield from _revealed(output)
    elif tool == "memory_search":
        yield from sent(output)
    elif tool == "remember" and "items" not in arguments and _STORED_AS_SECRET.search(output):
        yield from sent(arguments, is_secret=True)


def typed(command: str) -> Iterator[str]:
    """What a command that stores a secret spells out: an argument, or what it feeds to standard input."""
    if _STORING.search(command):
        yield from (value for value in _spelled(command) if not _EXPANSION.fullmatch(value))


def _spelled(command: str) -> Iterator[str]:
    yield from (found[3] for found in _HERE_DOCUMENT.finditer(command))
    for words in _simple_commands(_HERE_DOCUMENT.sub(r"\2", command)):
        for previous, word in pairwise(["", *words]):
            if previous == "<<<":
                yield from (word, _unescaped(word.removeprefix("$")))
            elif re.fullmatch(r"-l?c", previous) and word != command:
                yield from typed(word)
            elif re.match(r"\w+=", word) and not word.startswith("LOCKLEAF_"):
                yield word.partition("=")[2]
            else:
                yield from sent(word, is_secret=previous == "--items" and "secret" in words)
        if words[0] in ("echo", "printf"):
            given = [word for word in words[1:] if not re.fullmatch(r"-[neE]+|%s(\\n)?", word)]
            yield from (word.removesuffix("\\n") for word in [" ".join(given), *given[-1:]])
            if words[0] == "printf" and given and "%" in given[0]:
                yield from given[1:]
            yield from (_unescaped(word.removeprefix("$")) for word in given if "\\" in word)
        elif ("secret", "set") in pairwise(words) and any(word.endswith("lockleaf") for word in words):
            # The command refuses a value after the name, but the transcript has it.
            yield from list(_operands(words[words.index("set") :]))[1:]
        elif "remember" in words and "call" not in words and _STORING.search(" ".join(words)):
            yield from _operands(words[words.index("remember") :])


def _operands(words: list[str]) -> Iterator[str]:
    """The words after the first that are no flag, nor a flag's value or a redirection."""
    for previous, word in pairwise(words):
        is_flag_value = re.fullmatch(r"--[\w-]+|[<>&]+", previous) and previous not in _SWITCHES
        if not is_flag_value and not re.fullmatch(r"-|--[\w-]+(=.*)?|[<>&]+", word):
            yield word


def _unescaped(word: str) -> str:
    """As `printf`, `echo -e` and `$'...'` read it."""
    return re.sub(r"\\([nrt\\])", lambda found: _ESCAPES[found[1]], word)


def printed(command: str, output: str) -> Iterator[str]:
    """What a command of Lockleaf's printed of a secret."""
    for words in _simple_commands(command):
        text = " ".join(words).encode(errors="replace")
        if holds(r"\blockleaf\b.*\sreveal\s", text) and "--help" not in words:
            yield from _revealed(output)
        elif holds(r"\blockleaf\b.*\srun\s.*--env", text):
            # It masks the value itself, but not one that the program has reversed or cut.
            yield from (line for line in output.split("\n") if re.fullmatch(r"[^\s\[\]]{8,}", line.strip()))
    yield from sent(output)


def _revealed(output: str) -> Iterator[str]:
    replies = [value for value in _json_in(output) if isinstance(value, dict)]
    if whole := [reply for reply in replies if {"id", "text"} <= reply.keys()]:
        yield from sent(whole, is_secret=True)
    elif not any("error" in reply for reply in replies):
        yield "\n".join(line for line in output.split("\n") if not _REFUSAL.match(line))


def _simple_commands(command: str) -> list[list[str]]:
    lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:
        words = command.split()
    commands: list[list[str]] = [[]]
    for word in words:
        if word and not word.strip("();|&\n"):
            commands.append([])
        else:
            commands[-1].append(word)
    return [words for words in commands if words]


def _json_in(text: str) -> Iterator[Any]:
    """Clients put words of their own around a reply."""
    end = 0
    for start in _JSON_START.finditer(text):
        if start.end() >= end:
            try:
                value, end = json.JSONDecoder().raw_decode(text, start.end())
            except RecursionError:
                return
            except ValueError:
                continue
            yield value


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
