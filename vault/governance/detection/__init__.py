"""Finds credentials and personal data in text. Nothing here reads a file or uses the network."""

from vault.governance.detection.detector import Detector
from vault.governance.detection.hits import CustomRule, Hit, mask

__all__ = ["CustomRule", "Detector", "Hit", "mask"]
