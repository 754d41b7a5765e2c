"""What ranks one relevant memory above another, whichever mode found them."""

import numpy as np

from vault.access.call import Call
from vault.features.recall.query import ParsedQuery
from vault.indexes.catalog import Keys, Mask, Scores
from vault.model.vocabulary import Fate, Tier
from vault.text.traits import DATED

_NAMED_ENTITY = 0.14
_NAMED_RARE_ENTITY = 0.22
_RARE = 30
_NAMED_DAY = 0.31
_NAMED_MONTH = 0.22
_NAMED_YEAR = 0.1
_SAYS_WHEN = 0.1
_IMPORTANCE = 0.4
_DORMANT = 0.7
_NOT_A_FACT = 0.6
_RECORD = 0.8


def bonuses(call: Call, parsed: ParsedQuery, allowed: Mask, keys: Keys) -> Scores:
    """What each memory gains by being about an entity, or from a time, that the query names."""
    bonus = np.zeros(len(keys), np.float32)
    for about in parsed.about:
        weight = _NAMED_RARE_ENTITY if len(about) < _RARE else _NAMED_ENTITY
        bonus += weight / len(parsed.about) * np.isin(keys, about, kind="table")
    if period := parsed.period:
        weight = _NAMED_DAY if period.days < 20 else _NAMED_MONTH if period.days < 100 else _NAMED_YEAR
        bonus += weight * period.closeness(call.indexes.catalog.at[keys])
    if parsed.asks_when:
        bonus += _SAYS_WHEN * np.isin(keys, call.indexes.keywords.having(DATED, allowed), kind="table")
    return bonus


def rank_factor(call: Call, keys: Keys) -> Scores:
    """A factor that is 1 for a fact of ordinary importance that has not decayed."""
    catalog = call.indexes.catalog
    factor: Scores = catalog.relevance[keys] * (1 + _IMPORTANCE * (catalog.importance[keys] - 0.5))
    factor[catalog.due(call.now, Fate.DORMANT)[keys]] *= _DORMANT
    factor[~catalog.is_fact[keys]] *= _NOT_A_FACT
    if skills := keys[catalog.in_tier(Tier.PROCEDURAL, keys)].tolist():
        for key, successes, failures in call.graph.stores.skill_records(skills):
            # Laplace's rule: an untried skill stands at a half, and one try proves little.
            factor[keys == key] *= 1 + _RECORD * ((successes + 1) / (successes + failures + 2) - 0.5)
    return factor
