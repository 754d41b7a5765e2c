import re
from dataclasses import replace
from pathlib import Path

import pytest
from textual.color import Color

from themes.builtin import DARK, PALETTES


def luminance(colour):
    parts = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in Color.parse(colour).normalized
    ]
    return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]


@pytest.mark.parametrize("palette", PALETTES, ids=lambda palette: palette.name)
def test_text_meets_wcag_aa_contrast(palette):
    for ink in ("foreground", "muted", "primary", "secondary", "accent", "warning", "error"):
        for paper in (palette.background, palette.surface, palette.variables()["selection"]):
            darker, lighter = sorted([luminance(getattr(palette, ink)), luminance(paper)])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (ink, paper)


def test_a_role_falls_back_to_a_base_colour():
    variables = replace(DARK, roles={"pending": "#123456"}).variables()
    assert (variables["pending"], variables["secret"]) == ("#123456", DARK.accent)


def test_colours_are_written_only_in_themes():
    root = Path(__file__).parents[2]
    for source in [*root.glob("widgets/**/*.py"), *root.glob("app/tui/**/*.py")]:
        assert not re.search(r"#[0-9a-fA-F]{6}\b", source.read_text(encoding="utf-8")), source
