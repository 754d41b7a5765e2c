"""The model-labelled notes, as a guard against regressions. bench/detection.py reports the rates."""

import pytest

from tests.vault.governance.detection.cases import BATCHES, is_sealed, load
from vault.governance.detection import Detector, mask

DETECTOR = Detector()


@pytest.mark.parametrize("batch", BATCHES)
def test_credentials_are_sealed(batch):
    notes = load(f"{batch}_credentials", draws=5)
    missed = [note.template for note in notes if not is_sealed(DETECTOR, note)]
    assert len(missed) <= len(notes) * 0.03, missed


@pytest.mark.parametrize("batch", BATCHES)
def test_ordinary_notes_are_left_alone(batch):
    assert [note.text for note in load(f"{batch}_ordinary", draws=3) if DETECTOR.scan(note.text)] == []


@pytest.mark.parametrize("form", ["[SEALED:{}]", "[REDACTED:{}]", "[HASHED:{}:3fa9c2d1e0b7]"])
@pytest.mark.parametrize("batch", BATCHES)
def test_masked_text_holds_nothing_more(batch, form):
    notes = load(f"{batch}_credentials", draws=2)
    masked = [
        mask(note.text, DETECTOR.scan(note.text), lambda hit, _: form.format(hit.rule)) for note in notes
    ]
    assert [text for text in masked if DETECTOR.scan(text)] == []
