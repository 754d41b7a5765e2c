import re
from dataclasses import replace
from pathlib import Path

import pytest
from textual.color import Color

from themes.builtin import DARK, HIGH_CONTRAST, PALETTES
from themes.palette import BASE_COLOURS, ROLE_FALLBACKS


def luminance(colour):
    parts = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in Color.parse(colour).normalized
    ]
    return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]


@pytest.mark.parametrize("palette", PALETTES, ids=lambda palette: palette.name)
def test_text_meets_wcag_aa_and_in_high_contrast_aaa(palette):
    colours = {name: getattr(palette, name) for name in BASE_COLOURS} | palette.variables()
    papers = ("background", "surface", "selection")
    for ink in {*BASE_COLOURS, *ROLE_FALLBACKS} - {*papers, "panel", "outline"}:
        for paper in papers:
            darker, lighter = sorted([luminance(colours[ink]), luminance(colours[paper])])
            assert (lighter + 0.05) / (darker + 0.05) >= (7 if palette is HIGH_CONTRAST else 4.5), (
                ink,
                paper,
            )
    assert len({colours[f"series-{number}"] for number in range(1, 9)}) == 8


def test_a_role_falls_back_to_a_base_colour():
    variables = replace(DARK, roles={"pending": "#123456"}).variables()
    assert (variables["pending"], variables["secret"]) == ("#123456", DARK.accent)


def test_colours_are_written_only_in_themes():
    root = Path(__file__).parents[2]
    for source in [*root.glob("widgets/**/*.py"), *root.glob("app/tui/**/*.py")]:
        assert not re.search(r"#[0-9a-fA-F]{6}\b", source.read_text(encoding="utf-8")), source
