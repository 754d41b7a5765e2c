"""The model-labelled notes, as a guard against regressions. bench/detection.py reports the rates."""

import hashlib

import pytest

from tests.vault.text.detection.cases import ORDINARY, is_covered, load
from vault.text.detection import Detector, mask
from vault.text.detection.detector import VERSION

DETECTOR = Detector()


def test_credentials_are_sealed():
    notes = load("credentials", draws=5)
    missed = [note.template for note in notes if not is_covered(DETECTOR, note)]
    assert len(missed) <= len(notes) * 0.01, missed


def test_personal_data_is_found():
    notes = load("personal_data", draws=3)
    assert [note.text for note in notes if not is_covered(DETECTOR, note, "personal")] == []


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_notes_are_left_alone(name):
    assert [note.text for note in load(name, draws=3) if DETECTOR.scan(note.text)] == []


@pytest.mark.parametrize("form", ["[SEALED:{}]", "[REDACTED:{}]", "[HASHED:{}:3fa9c2d1e0b7]"])
def test_masked_text_holds_nothing_more(form):
    notes = load("credentials", draws=2)
    masked = [
        mask(note.text, DETECTOR.scan(note.text), lambda hit, _: form.format(hit.rule)) for note in notes
    ]
    assert [text for text in masked if DETECTOR.scan(text)] == []


def test_a_change_to_what_is_found_raises_the_version():
    """If this fails, raise VERSION, unless only the notes or tokens.toml changed. Then pin the new pair."""
    texts = [note.text for name in ("credentials", "personal_data", *ORDINARY) for note in load(name)]
    digest = hashlib.sha256(repr([DETECTOR.scan(text) for text in texts]).encode()).hexdigest()[:8]
    assert (VERSION, digest) == (4, "c9042527")
