"""Connected agents, for the reviewer."""

from vault.access.call import Call
from vault.model.overview import SeenAgent
from vault.operations.base import Nothing
from vault.operations.overview import SeenAgents


def agents(call: Call, request: Nothing) -> SeenAgents:
    directory = call.graph.directory
    seen = [
        SeenAgent(
            name=name,
            project=directory.name(project) if project else None,
            sessions=sessions,
            last_call_at=at,
        )
        for (name, project), sessions, at in call.services.presence.seen()
    ]
    seen.sort(
        key=lambda each: (not each.sessions, call.now - each.last_call_at, each.name, each.project or "")
    )
    return SeenAgents(agents=seen)
