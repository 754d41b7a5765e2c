"""How many credentials and rules wait in the inbox. It reads no text, so it audits nothing."""

from vault.access.call import Call
from vault.access.scope import own_stores
from vault.features.capture.open_leaks import list_leaks
from vault.features.exposures import stored_exposures
from vault.model.vocabulary import State
from vault.operations.base import Scoped
from vault.operations.inbox import InboxCount


def count(call: Call, request: Scoped) -> InboxCount:
    stores, nodes = own_stores(call, request), call.graph.nodes
    rules = call.gate.visible(nodes.by_keys(nodes.keys_with("rule", "yes", [store.id for store in stores])))
    unconfirmed = [
        rule
        for rule in rules
        if not (rule.confirmed or rule.superseded_at) and rule.state(call.now) is not State.ARCHIVED
    ]
    labels = set(map(call.graph.label, stores))
    exposures = [each for each in stored_exposures(call.db) if not request.space or each.store in labels]
    return InboxCount(count=len(unconfirmed) + len(exposures) + len(list_leaks(call, request).leaks))
