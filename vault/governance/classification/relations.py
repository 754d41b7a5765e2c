"""A relation's type, or its source, may show that a name is a credential: `db has_password VALUE`."""

import re
from functools import lru_cache

from vault.model.graph import Content
from vault.text.detection import Detector, Label, labels_in, mask

_POSSESSIVE = re.compile(r"^(?i:has|have|is|with|uses)(?:[ _-]|(?=[A-Z]))")
_BACKWARDS = re.compile(r"(?:[ _-](?i:of|for)|Of|For)$")
_EQUATING = re.compile(r"(?i)is|equals|value|set[ _-]?to")


def named_credential(detector: Detector, source: str, relation_type: str, target: str) -> Content | None:
    """The end that only the relation shows to be a credential, under a title that says so."""
    title, labels, is_backwards = _read_relation(source, relation_type)
    value = source if is_backwards else target
    if not labels or detector.scan(value, labels) == detector.scan(value):
        return None
    return Content(text=value, title=mask(title, detector.scan(title)))


@lru_cache(maxsize=16)
def _read_relation(source: str, relation_type: str) -> tuple[str, set[Label], bool]:
    """A title, its labels, and whether they speak of the source. A source's edges tend to come together."""
    title, is_backwards = _BACKWARDS.subn("", _POSSESSIVE.sub("", relation_type))
    if labels := labels_in(title):
        return title, labels, bool(is_backwards)
    title = source if _EQUATING.fullmatch(title) else f"{source} > {relation_type}"
    return title, labels_in(title), False
