"""The part of each name that tells it from the others in the picture."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from os.path import commonprefix
from typing import NamedTuple

from vault.model.neighbourhood import DrawnNode
from vault.operations.ingest import PREFIX
from widgets.graph.canvas import plain, wrap

_JOINTS = " /-_.:"


class ShortName(NamedTuple):
    text: str
    within: str = ""
    """A symbol's file, or a file's folder, in short."""


def short_names(spots: Sequence[DrawnNode]) -> dict[str, ShortName]:
    """By id, for files and symbols. A file keeps as many folders as it takes to tell it from a namesake."""
    parts = {}
    for spot in spots:
        if spot.text.startswith(PREFIX) or spot.kind == "file":
            path, _, symbol = plain(spot.text).removeprefix(PREFIX).partition("::")
            parts[spot.id] = path, symbol
    paths = {path for path, _ in parts.values()}
    packages = {parts[spot.id][0] for spot in spots if spot.id in parts and spot.kind == "package"}
    names = {
        path: path.rpartition("/")[0] + "/" if path in packages and "/" in path else path for path in paths
    }
    endings = {path: _own_ending(name, set(names.values()) - {name}) for path, name in names.items()}
    return {
        node: ShortName(symbol, endings[path]) if symbol else _file(names[path], endings[path])
        for node, (path, symbol) in parts.items()
    }


def last_part(text: str) -> str:
    """Of a name in the code graph, the symbol or the file's own name. Any other text stays whole."""
    return plain(text.rpartition("::")[2].rpartition("/")[2] if text.startswith(PREFIX) else text)


def _file(path: str, ending: str) -> ShortName:
    folder = path.removesuffix(ending).removesuffix("/").rpartition("/")[2]
    return ShortName(ending, f"{folder}/" if folder and "/" not in ending[:-1] else "")


def _own_ending(path: str, others: set[str]) -> str:
    starts = [at + 1 for at, letter in enumerate(path[:-1]) if letter == "/"]
    endings = (path[start:] for start in reversed(starts))
    return next(
        (end for end in endings if not any(f"/{other}".endswith(f"/{end}") for other in others)), path
    )


def told_apart(texts: Mapping[str, str], room: Mapping[str, tuple[int, int]]) -> dict[str, list[str]]:
    """Each text, wrapped to its width and lines. Those that would be cut alike lose their common start."""
    lines = {box: wrap(text, *room[box]) for box, text in texts.items()}
    alike = defaultdict(list)
    for box, shown in lines.items():
        alike[tuple(shown)].append(box)
    for boxes in alike.values():
        if len({texts[box] for box in boxes}) > 1:
            shared = commonprefix([texts[box].removeprefix("…")[:-1] for box in boxes])  # noqa: RUF071
            # A whole word is kept if it leaves room for what differs.
            start = max(map(shared.rfind, _JOINTS)) + 1
            start = start if start and len(shared) - start < room[boxes[0]][0] // 2 else len(shared)
            if start:
                rest = {box: "…" + texts[box].removeprefix("…")[start:] for box in boxes}
                lines |= told_apart(rest, room)
    return lines
