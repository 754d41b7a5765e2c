"""A field, value, action or policy key that a later format brings must say so, or old replicas misread it."""

from enum import Enum
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

from vault.graph.kinds import KINDS
from vault.maintenance.sync.versions import INTRODUCED, known_terms
from vault.model.policy import Policy
from vault.storage import LATEST_FORMAT


def terms_of(prefix, annotation):
    if get_origin(annotation) is Literal:
        yield from (f"{prefix}={value}" for value in get_args(annotation))
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        yield from (f"{prefix}={member.value}" for member in annotation)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        annotation.model_rebuild()
        for name, field in annotation.model_fields.items():
            if not field.exclude:
                term = f"{prefix}.{field.alias or name}"
                yield from (term, *terms_of(term, field.annotation))
    else:
        for inner in get_args(annotation):
            yield from terms_of(prefix, inner)


def all_terms():
    nested = (term for name, kind in KINDS.items() for term in terms_of(name, kind.model))
    return {*known_terms(), *nested, *terms_of("policy", Policy)}


def test_every_term_is_of_format_2_or_names_the_later_format_that_brought_it():
    frozen = set((Path(__file__).with_name("format_2") / "terms.txt").read_text().split())
    assert all_terms() - frozen == INTRODUCED.keys(), "list it in INTRODUCED, with a new format's number"
    assert all(2 < number <= LATEST_FORMAT for number in INTRODUCED.values())
    assert frozen <= all_terms(), "other replicas may still send it"
