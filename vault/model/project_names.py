"""Names that a person can tell apart. One that could be mistaken gains a hint and the start of its id."""

import re
import unicodedata
from collections import Counter

from vault.model.display import clipped

_RESERVED = ("global", "project", "none", "no project", "withheld")
"""What lists and cards say in a project's place."""
_SAME_SHAPE = {"rn": "m", "vv": "w", "i": "l", "1": "l", "0": "o"}
_ID_LETTERS = 6
_LONGEST_HINT = 16


def told_apart(projects: dict[str, tuple[str, str]]) -> dict[str, str]:
    """From each id's name and hint, to the name that it is shown by."""
    outlines = {project: _outline(name) for project, (name, _) in projects.items()}
    counts = Counter([*outlines.values(), *map(_outline, _RESERVED)])
    doubtful = {outline for outline, count in counts.items() if count > 1}
    for foreign in (outline for outline in counts if not outline.isascii()):
        for other in counts:
            if other != foreign and len(other) == len(foreign) and all(map(_may_pass_for, foreign, other)):
                doubtful |= {foreign, other}
    return {
        # A name with a bracket could pose as another project's name and hint.
        project: f"{name} ({_tag(project, hint)})"
        if outlines[project] in doubtful or not outlines[project] or _has_bracket(name)
        else name
        for project, (name, hint) in projects.items()
    }


def without_tag(label: str) -> str:
    """A store's label as it would be if its project had no namesake."""
    return re.sub(rf" \((?:[^ ()]+ )?[a-z2-7]{{{_ID_LETTERS}}}\)(?=/)", "", label)


def _tag(project: str, hint: str) -> str:
    return " ".join([*clipped(re.sub(r"[^\w.-]", "", hint), _LONGEST_HINT).split(), project[:_ID_LETTERS]])


def _has_bracket(name: str) -> bool:
    return any(unicodedata.category(character) == "Ps" for character in name)


def _outline(name: str) -> str:
    """Without case, accents, punctuation, and the differences that a font may hide."""
    outline = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
    # Unicode counts these blanks as letters.
    outline = re.sub("[\u115f\u1160]", "", outline)
    for shape, like in _SAME_SHAPE.items():
        outline = outline.replace(shape, like)
    return outline


def _may_pass_for(one: str, other: str) -> bool:
    """Any letter of another script and the same width may, so no table of look-alikes can fall short."""
    (script, is_wide), (other_script, other_is_wide) = _kind(one), _kind(other)
    return one == other or (script != other_script and is_wide == other_is_wide)


def _kind(letter: str) -> tuple[str, bool]:
    script = "ASCII" if letter.isascii() else unicodedata.name(letter, "").partition(" ")[0]
    return script, unicodedata.east_asian_width(letter) == "W"
