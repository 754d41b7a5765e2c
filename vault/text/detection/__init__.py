"""Finds credentials and personal data in text. Nothing here reads a file or uses the network."""

from vault.text.detection.detector import Detector, labels_in, lead_in_label
from vault.text.detection.hits import CustomRule, Hit, mask
from vault.text.detection.labels import Label, Reach

__all__ = ["CustomRule", "Detector", "Hit", "Label", "Reach", "labels_in", "lead_in_label", "mask"]
