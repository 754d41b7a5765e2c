"""The palettes that come with Lockleaf, and the stylesheet that all screens share."""

from pathlib import Path

from themes.palette import Palette

STYLESHEET = Path(__file__).with_name("base.tcss")

DARK = Palette(
    name="lockleaf-dark",
    dark=True,
    background="#0f1518",
    surface="#182126",
    panel="#253239",
    foreground="#dde6e3",
    muted="#8fa3a3",
    primary="#6fd6a0",
    secondary="#7cbcf0",
    accent="#d3a4f7",
    success="#6fd6a0",
    warning="#f2c063",
    error="#f78c85",
    roles={
        "outline": "#35474f",
        "selection": "#1f3a36",
        "high": "#f7a566",
        "series-6": "#5fd4dc",
        "series-7": "#f59fd0",
        "series-8": "#c2d26e",
    },
)

LIGHT = Palette(
    name="lockleaf-light",
    dark=False,
    background="#fbfaf5",
    surface="#efeee5",
    panel="#dfe1d6",
    foreground="#1f2a28",
    muted="#55635f",
    primary="#166b45",
    secondary="#1a5c9c",
    accent="#7536ad",
    success="#166b45",
    warning="#855400",
    error="#b02a25",
    roles={
        "outline": "#b5bcb2",
        "selection": "#d8ecdd",
        "high": "#9e4300",
        "series-6": "#0a6772",
        "series-7": "#a3246f",
        "series-8": "#56630a",
    },
)

HIGH_CONTRAST = Palette(
    name="lockleaf-contrast",
    dark=True,
    background="#000000",
    surface="#121212",
    panel="#262626",
    foreground="#ffffff",
    muted="#d0d0d0",
    primary="#5cff9d",
    secondary="#8fd3ff",
    accent="#eab8ff",
    success="#5cff9d",
    warning="#ffe14d",
    error="#ffb0a8",
    roles={
        "outline": "#9a9a9a",
        "selection": "#002f66",
        "high": "#ffbe6b",
        "series-6": "#4df3ff",
        "series-7": "#ffb3e0",
        "series-8": "#d9f76b",
    },
)

PALETTES = (DARK, LIGHT, HIGH_CONTRAST)
