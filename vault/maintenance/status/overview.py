"""Connected agents and activity, for the reviewer."""

from vault.access.call import Call
from vault.graph.activity import KINDS, hour_of
from vault.model.overview import Activity, SeenAgent
from vault.operations.base import Nothing
from vault.operations.overview import ActivityRequest, SeenAgents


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


def activity(call: Call, request: ActivityRequest) -> Activity:
    last = hour_of(call.now)
    first = last + 1 - request.steps * request.step_hours
    series = {kind: [0] * request.steps for kind in KINDS.values()}
    for kind, step, count in call.db.rows(
        """SELECT kind, (hour - ?1) / ?3, sum(count) FROM activity
           WHERE hour BETWEEN ?1 AND ?2 AND (?4 IS NULL OR space = ?4) GROUP BY 1, 2""",
        (first, last, request.step_hours, request.space),
    ):
        series[kind][step] = count
    return Activity(step_hours=request.step_hours, **series)
