"""The projects as the reviewer's decisions leave them: merged, linked and named.

A merge moves nothing, since ids and envelopes are bound to their spaces. Merged projects answer as one,
by the id of their head. All of this follows from the set of decisions, whatever order they arrived in.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from vault.crypto.keys import IdKey
from vault.model.graph import Project, ProjectDecision
from vault.model.project_names import told_apart


def decision_of(ids: IdKey, action: str, arguments: Mapping[str, Any]) -> ProjectDecision:
    """What the reviewer's request orders. Its id covers all of it, so no other can overwrite it."""
    terms = {"action": action} | {name: arguments.get(name) for name in ("project", "other", "name", "turn")}
    return ProjectDecision.model_validate({"id": ids.id_for("decision", terms), **terms})


class ProjectDirectory:
    def __init__(self, projects: Iterable[Project], decisions: Iterable[ProjectDecision]) -> None:
        self._projects = {project.id: project for project in projects}
        # A decision may arrive before its projects. Of two that were made at once, an unlink counts.
        self._decisions = sorted(
            (
                d
                for d in decisions
                if d.project in self._projects and (d.other or d.project) in self._projects
            ),
            key=lambda decision: (decision.turn, decision.action == "unlink", decision.id),
        )
        self._members = self._merged()
        self._links = {
            (self.head(decision.project), self.head(decision.other)): decision.action == "link"
            for decision in self._decisions
            if decision.other and decision.action in ("link", "unlink")
        }
        self._given = {d.project: d.name for d in self._decisions if d.name}
        self.heads = [project for project in self._projects if self.head(project) == project]
        self._names = told_apart({head: (self.plain_name(head), self._hint(head)) for head in self.heads})

    def head(self, project: str) -> str:
        return self._members[project][0]

    def members(self, *projects: str) -> tuple[str, ...]:
        """These projects and all that were merged with them, beginning with the first one's head."""
        return tuple(dict.fromkeys(member for project in projects for member in self._members[project]))

    def name(self, project: str) -> str:
        """The project's display name, made distinct from every other project's."""
        return self._names[self.head(project)]

    def plain_name(self, project: str) -> str:
        head = self.head(project)
        return self._given.get(head, self._projects[head].name)

    def every_name(self, project: str) -> set[str]:
        """All that it, or a project merged with it, was ever called."""
        members = self.members(project)
        given = {d.name for d in self._decisions if d.name and d.project in members}
        return {self.name(project), *given, *(self._projects[member].name for member in members)}

    def remotes(self, project: str) -> list[str]:
        return sorted(
            {remote for member in self.members(project) for remote in self._projects[member].remotes}
        )

    def links(self, *projects: str) -> list[str]:
        """The heads of the other projects that the agents of these may read. A link is not passed on."""
        heads = set(map(self.head, projects))
        linked = (other for (head, other), stands in self._links.items() if stands and head in heads)
        return sorted(set(linked) - heads)

    def is_settled(self, project: str, other: str) -> bool:
        """Whether the reviewer has said how the one stands to the other."""
        pair = (self.head(project), self.head(other))
        return pair[0] == pair[1] or pair in self._links

    def _merged(self) -> dict[str, list[str]]:
        """Each project's members, the head first. A merge of two that are one already changes nothing."""
        members = {project: [project] for project in self._projects}
        for decision in self._decisions:
            if (
                decision.action == "merge"
                and decision.other
                and decision.project not in members[decision.other]
            ):
                joined = [*members[decision.other], *members[decision.project]]
                members |= dict.fromkeys(joined, joined)
        return members

    def _hint(self, head: str) -> str:
        project = self._projects[head]
        return project.parent or min(project.remotes, default="").rpartition("/")[0].rpartition("/")[2]
