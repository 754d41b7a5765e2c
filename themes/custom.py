"""A person's own palette: a built-in one, with the colours that they name in its place."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from textual.color import Color, ColorParseError

from themes.builtin import DARK, PALETTES
from themes.palette import BASE_COLOURS, ROLE_FALLBACKS, Palette

_KEYS = ("base", *BASE_COLOURS, *ROLE_FALLBACKS)


class BadEntry(ValueError):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(problem)
        self.key = key


def short_name(name: str) -> str:
    return name.strip().lower().removeprefix("lockleaf-").removeprefix("high-")


def custom_palette(name: str, entries: Mapping[str, Any]) -> Palette:
    base, colours = DARK, {}
    for written, value in entries.items():
        key = str(written).strip().lower().replace("_", "-")
        if key == "base":
            base = _base(written, value)
        elif key in _KEYS:
            colours[key] = _colour(written, value)
        else:
            close = get_close_matches(key, _KEYS, n=1)
            advice = f"did you mean {close[0]}?" if close else f"use {', '.join(_KEYS)}"
            raise BadEntry(written, f"is no part of a theme; {advice}")
    own: dict[str, Any] = {key: colours.pop(key) for key in BASE_COLOURS if key in colours}
    palette = replace(base, name=name, roles={**base.roles, **colours}, **own)
    if Color.parse(palette.foreground) == Color.parse(palette.background):
        raise BadEntry("background", "is the same as foreground, so nothing could be read; change one")
    return replace(palette, dark=Color.parse(palette.background).brightness < 0.5)


def _base(key: str, value: object) -> Palette:
    bases = {short_name(palette.name): palette for palette in PALETTES}
    if (name := short_name(str(value))) not in bases:
        raise BadEntry(key, f"must be one of {', '.join(bases)}")
    return bases[name]


def _colour(key: str, value: object) -> str:
    try:
        colour = Color.parse(value.strip().lower()) if isinstance(value, str) else None
    except (ColorParseError, ValueError):
        colour = None
    if colour is None or colour.a < 1 or colour.ansi is not None:
        raise BadEntry(key, 'is not a solid colour; write it like "#6fd6a0", teal or rgb(111, 214, 160)')
    return colour.clamped.hex.lower()
