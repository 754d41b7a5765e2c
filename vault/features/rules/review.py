"""Rules as the person sees them: listed, counted and confirmed."""

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.access.handler import bind
from vault.access.scope import own_stores
from vault.errors import Conflict
from vault.features.rules.rulebook import Rulebook, is_waiting, rule_view
from vault.model.graph import Node
from vault.operations.base import Scoped
from vault.operations.rules import (
    BRIEFING_TOKENS,
    CONFIRM_RULES,
    LIST_RULES,
    ConfirmRequest,
    ListedRule,
    RuleCounts,
    Rules,
)


def list_rules(call: Call, request: Scoped) -> Rules:
    """Those that wait, then the others in a briefing's order. The reviewer gets every project's."""
    stores = {space.id: space.project for space in own_stores(call, request)}
    projects = dict.fromkeys(project for project in stores.values() if project)
    books = [Rulebook(call, call.graph.directory.members(project)) for project in projects] or [
        Rulebook(call)
    ]
    nodes = {node.id: node for book in books for node in (*book.waiting, *book.in_force)}
    left_out = {node_id for book in books for node_id in _left_out(book)}
    shown = call.gate.admit((node for node in nodes.values() if node.space in stores), as_use=False)
    return Rules(rules=[_listed(call, node, node.id in left_out) for node in shown])


def confirm(call: Call, request: ConfirmRequest) -> Rules:
    confirmed = [
        _confirmed(call, call.gate.find(one), request.confirmed) for one in dict.fromkeys(request.ids)
    ]
    left_out = _left_out(Rulebook(call))
    shown = call.gate.admit(confirmed, as_use=False)
    return Rules(rules=[_listed(call, node, node.id in left_out) for node in shown])


def count_rules(call: Call) -> RuleCounts | None:
    book = Rulebook(call)
    if not (book.in_force or book.waiting):
        return None
    return RuleCounts(
        in_force=len(book.in_force),
        unconfirmed=sum(not node.confirmed for node in book.in_force),
        waiting=len(book.waiting),
        left_out=len(_left_out(book)),
    )


def _confirmed(call: Call, node: Node, confirmed: bool) -> Node:
    if not node.is_rule:
        raise Conflict(f"{node.id} is not a rule; store it with `lockleaf remember --always` first")
    if node.superseded_at:
        raise Conflict(f"{node.id} was corrected since; see `lockleaf rules list` for what stands now")
    if node.confirmed == confirmed:
        return node
    return call.write.override(node, "confirmed" if confirmed else "unconfirmed", confirmed=confirmed)


def _left_out(book: Rulebook) -> set[str]:
    return {node.id for node in book.in_force} - {node.id for node in book.fitting(BRIEFING_TOKENS)}


def _listed(call: Call, node: Admitted, left_out: bool) -> ListedRule:
    return ListedRule(
        **dict(rule_view(call, node)),
        by=node.author,
        confirmed=node.confirmed,
        in_force=not is_waiting(call, node),
        left_out=left_out,
        project=call.graph.project_name(call.graph.spaces[node.space]) if call.caller.is_reviewer else None,
        at=node.created_at if call.caller.is_reviewer else None,
    )


HANDLERS = [bind(LIST_RULES, list_rules), bind(CONFIRM_RULES, confirm)]
