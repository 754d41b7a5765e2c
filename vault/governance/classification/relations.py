"""A relation's type, or its source, may show that a name is a credential: `db has_password VALUE`."""

import re

from vault.model.graph import Content
from vault.text.detection import Detector, labels_in, mask

_POSSESSIVE = re.compile(r"^(?i:has|have|is|with|uses)(?:[ _-]|(?=[A-Z]))")
_BACKWARDS = re.compile(r"(?:[ _-](?i:of|for)|Of|For)$")
_EQUATING = re.compile(r"(?i)is|equals|value|set[ _-]?to")


def named_credential(detector: Detector, source: str, relation_type: str, target: str) -> Content | None:
    """The end that only the relation shows to be a credential, under a title that says so."""
    title, is_backwards = _BACKWARDS.subn("", _POSSESSIVE.sub("", relation_type))
    value = source if is_backwards else target
    if not labels_in(title):
        value, title = target, source if _EQUATING.fullmatch(title) else f"{source} > {relation_type}"
    labels = labels_in(title)
    if not labels or detector.scan(value, labels) == detector.scan(value):
        return None
    return Content(text=value, title=mask(title, detector.scan(title)))
