"""The indexes against the nodes. Each fault is known by its node's key."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from vault.access.services import Services
from vault.graph import index_rows, stored_rows
from vault.graph.nodes import Nodes, facets_of
from vault.indexes.searchable import is_worth_a_vector
from vault.model.graph import Node
from vault.storage.database import Database

_NODES_A_STEP = 100
_FACETS_A_STEP = 5000
_FEWEST_DIMENSIONS = 32


@dataclass
class IndexFaults:
    facets: set[int] = field(default_factory=set)
    keywords: set[int] = field(default_factory=set)
    vectors: set[int] = field(default_factory=set)


def index_faults(services: Services, db: Database, pause: Callable[[], None]) -> IndexFaults:
    corpus, keywords = services.indexes.corpus, services.indexes.keywords
    faults = IndexFaults(
        keywords=stored_rows.orphaned_keys(db, "node_terms", "rowid"),
        vectors=stored_rows.orphaned_keys(db, "vectors", "node") | _odd_sized(db),
    )
    # Facets can't be looked up by node, so each side adds up their hashes.
    balance: Counter[int] = Counter()
    for node in _nodes(db, pause):
        balance[node.key] += sum(map(hash, set(facets_of(node))))
        is_indexed = services.graph.spaces.get(node.space) is not None and corpus.is_searchable(node)
        terms = db.value("SELECT terms FROM node_terms WHERE rowid = ?", (node.key,))
        if (terms is not None) != is_indexed or (is_indexed and not keywords.fits(node, terms)):
            faults.keywords.add(node.key)
        models = db.column("SELECT model FROM vectors WHERE node = ?", (node.key,))
        is_due = is_indexed and is_worth_a_vector(node)
        if (models and not is_due) or (is_due and not models and _is_overlooked(services, node.key)):
            faults.vectors.add(node.key)
    for number, facet in enumerate(stored_rows.facets(db)):
        balance[facet[-1]] -= hash(facet)
        if not number % _FACETS_A_STEP:
            pause()
    faults.facets = {key for key, difference in balance.items() if difference}
    return faults


def _nodes(db: Database, pause: Callable[[], None]) -> Iterator[Node]:
    nodes = Nodes(db)
    for number, key in enumerate(index_rows.node_keys(db)):
        # One that can't be read is reported as disagreeing with the log.
        with suppress(ValueError):
            yield from nodes.by_keys([key])
        if not number % _NODES_A_STEP:
            pause()


def _odd_sized(db: Database) -> set[int]:
    """A long text has a vector for each chunk, so a model's sizes share its dimensions as a factor.

    The model is not asked for them, since it does not load beside a vector of the wrong size.
    """
    sizes = db.rows("SELECT model, length(data) FROM vectors GROUP BY 1, 2 ORDER BY count(*), 2")
    commonest: dict[str, int] = dict(sizes)
    return {
        key
        for model, size in sizes
        if not size or math.gcd(size, commonest[model]) < min(_FEWEST_DIMENSIONS, commonest[model])
        for key in db.column("SELECT node FROM vectors WHERE model = ? AND length(data) = ?", (model, size))
    }


def _is_overlooked(services: Services, key: int) -> bool:
    """It has no vector, and none is on its way. Only the live vault knows that."""
    serving = services.indexes.semantic.serving
    if key in serving.waiting or key in serving.failed:
        return False
    with services.db.transaction(durable=False):
        serving = services.indexes.semantic.serving
        return (
            key not in serving.waiting
            and key not in serving.failed
            and not services.db.value("SELECT 1 FROM vectors WHERE node = ?", (key,))
            and any(map(services.indexes.corpus.is_searchable, services.graph.nodes.by_keys([key])))
        )
