"""Turns the model-labelled templates in notes/ into notes, with new made-up values for every seed.

One note a line. `«...»` marks what to find and `⏎` is a line break. A slot in single angle quotes is filled:
`a32` with 32 characters of an alphabet below, `pw` and the like by a maker.
"""

import base64
import random
import re
import string
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests import credentials
from tests.credentials import ALNUM, BASE64, HEX, chars
from vault.text.detection import Detector

ORDINARY = ("near_misses", "everyday")
_ALPHABETS = {
    "a": ALNUM,
    "b": BASE64,
    "d": string.digits,
    "h": HEX,
    "l": string.ascii_lowercase + string.digits,
    "s": string.ascii_lowercase,
    "u": ALNUM + "-_",
    "U": string.ascii_uppercase + string.digits,
}
_WORDS = [
    "tulip", "harbor", "walnut", "copper", "falcon", "meadow", "pepperoni", "glacier", "lantern",
    "otter", "violet", "summit", "biscuit", "cactus", "marble", "thunder", "orchid", "pickle", "rocket",
    "saffron", "timber", "velvet", "winter", "zebra", "anchor", "dragon", "mango", "nebula",
]  # fmt: skip


def _password(rng: random.Random) -> str:
    """In one of the styles that people and password managers use."""
    first, second, third = rng.sample(_WORDS, 3)
    number, symbol = rng.randint(2, 2030), rng.choice("!@#$%&*")
    return rng.choice(
        [
            f"{first.title()}{number}{symbol}",
            f"{first.title()}{symbol}{second}{number}",
            f"{first.title()}-{number}-{second}",
            f"{first.title()}{second.title()}{number}",
            f"{first}{number}",
            f"{first}_{second}_{number}",
            f"{first.title()}-{second}-{third}{number % 10}",
            (first + second).title().replace("o", "0").replace("e", "3").replace("a", "@") + "!",
            chars(rng.randint(12, 24), rng=rng),
            chars(4, rng=rng) + chars(rng.randint(8, 14), ALNUM + "!@#$%^&*", rng),
        ]
    )


_MAKERS: dict[str, Callable[[random.Random], str]] = {
    "pw": _password,
    "word": lambda rng: rng.choice(_WORDS),
    "uuid": lambda rng: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "basic": lambda rng: base64.b64encode(f"deploy:{_password(rng)}".encode()).decode(),
    "jwt": credentials.jwt,
    "pem": lambda rng: credentials.private_key(rng=rng),
}


@dataclass(frozen=True)
class Note:
    template: str
    text: str
    hidden: list[tuple[int, int]]


def _fill(slot: str, rng: random.Random) -> str:
    return _MAKERS[slot](rng) if slot in _MAKERS else chars(int(slot[1:]), _ALPHABETS[slot[0]], rng)


def make(template: str, rng: random.Random) -> Note:
    filled = re.sub("‹(\\w*)›", lambda slot: slot[1] and _fill(slot[1], rng), template.replace("⏎", "\n"))
    text, hidden = "", []
    for index, piece in enumerate(re.split("[«»]", filled)):
        if index % 2:
            hidden.append((len(text), len(text) + len(piece)))
        text += piece
    return Note(template, text, hidden)


def load(name: str, draws: int = 1, seed: int = 0) -> list[Note]:
    rng = random.Random(seed)
    lines = (Path(__file__).parent / "notes" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [make(line, rng) for line in lines if line for _ in range(draws)]


def is_covered(detector: Detector, note: Note, kind: str = "credential") -> bool:
    hits = [hit for hit in detector.scan(note.text) if hit.kind == kind]
    return all(any(hit.start <= start and end <= hit.end for hit in hits) for start, end in note.hidden)
