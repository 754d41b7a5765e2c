"""Finishes FTS5's secure deletion.

FTS5 takes a deleted term out of its pages, but `node_terms_idx` still finds each page by a prefix of
the term that once came first on it, and that can be the whole word. Any key from the old one up to
the next live term leads to the same page, so such a key is moved on to a prefix of that live term.

Only this module touches FTS5's shadow tables. `test_library_internals.py` pins what it assumes.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from vault.storage.database import Database

_MAIN_INDEX = b"0"
"""FTS5 starts every key with this."""
_TOKEN = re.compile(rb"[0-9a-z\x80-\xff]+")


@contextmanager
def erasing_term_traces(db: Database, key: int) -> Iterator[None]:
    """Goes around the deletion of a row of `node_terms`."""
    terms = (db.value("SELECT terms FROM node_terms WHERE rowid = ?", (key,)) or "").encode().lower()
    yield
    tokens = set(_TOKEN.findall(terms))
    if not tokens:
        return
    # A look into the vocabulary makes FTS5 write out the deletion, which it otherwise holds until commit.
    _first_live_term(db, min(tokens))
    prefixes = {_MAIN_INDEX + token[:end] for token in tokens for end in range(1, len(token) + 1)}
    for segment, page_key in db.rows("SELECT segid, term FROM node_terms_idx"):
        if page_key in prefixes:
            _move_on(db, segment, page_key)


def _move_on(db: Database, segment: int, page_key: bytes) -> None:
    live = _first_live_term(db, page_key.removeprefix(_MAIN_INDEX))
    if live is not None and live.startswith(page_key):
        return
    place = (segment, page_key)
    next_key = db.value("SELECT min(term) FROM node_terms_idx WHERE segid = ? AND term > ?", place)
    if live is None or (next_key is not None and live >= next_key):
        db.execute("DELETE FROM node_terms_idx WHERE segid = ? AND term = ?", place)
    else:
        shortest = next(live[:end] for end in count(1) if live[:end] > page_key)
        db.execute("UPDATE node_terms_idx SET term = ? WHERE segid = ? AND term = ?", (shortest, *place))


def _first_live_term(db: Database, start: bytes) -> bytes | None:
    found = "SELECT CAST(term AS BLOB) FROM term_uses WHERE term >= CAST(? AS TEXT) LIMIT 1"
    term: bytes | None = db.value(found, (start,))
    return None if term is None else _MAIN_INDEX + term
