"""What the memories that entries are about are called now. The log itself holds only their ids."""

from collections.abc import Iterable

from vault.access.call import Call
from vault.text.passage import beginning

_LONGEST = 200


def titles(call: Call, ids: Iterable[str]) -> dict[str, str]:
    """Leaves out what is gone, and any text whose reading is audited: reading the log must not add to it."""
    nodes = [node for each in ids if (node := call.graph.nodes.get(each)) and not node.is_gone(call.now)]
    quiet = [node for node in nodes if not call.policy.level(node.read_level).audit_all_access]
    return {
        node.id: beginning(node.title if node.sealed and node.title else node.text, _LONGEST)
        for node in call.gate.admit(quiet, as_use=False)
    }
