"""The agents of a made-up project, and its reviewer. All that they do goes through the real operations."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from app.client.connection import Client
from app.client.reviewer import Reviewer
from app.demo.notes import CLAUDE, CODEX, CURSOR, GEMINI
from vault.crypto.keys import ReviewerKeys
from vault.errors import ApprovalPending
from vault.formats.checkout import find_checkout
from vault.home import Home
from vault.model.caller import Checkout, Identity
from vault.operations.approvals import LIST_APPROVALS, REVEAL, RevealRequest
from vault.operations.base import Nothing
from vault.operations.registry import all_operations

PROJECT = "orchard-shop"
REVIEWER = "reviewer"
ASKER = CLAUDE
MAIL_KEY, MAIL_HOST = "MAIL_API_KEY", "api.mail.example"
_REASON = "Publishing v2.4.0: the release script needs it to push the tag and upload the build"


class Sample:
    """The demo's agents. Each stays connected from its first call until `close`."""

    def __init__(
        self, home: Home, folder: Path, keys: ReviewerKeys, remote: str | None = None, project: str = PROJECT
    ) -> None:
        self.home = home
        self.folder = folder / project
        self.ids: dict[str, str] = {}
        """Of the notes that have a name."""
        self._keys = keys
        found = find_checkout(self.folder) if self.folder.is_dir() else None
        self._checkout = found or Checkout(path=str(self.folder), name=project, remote=remote)
        self._clients: dict[str, Client] = {}

    def in_project(self, name: str) -> "Sample":
        """The same agents in a folder beside this one, on connections of their own."""
        return Sample(self.home, self.folder.parent, self._keys, project=name)

    def identity(self, agent: str) -> Identity:
        return Identity(agent=agent, checkout=self._checkout)

    def do(self, agent: str, operation: str, /, **arguments: Any) -> Any:
        return self._client(agent).call_raw(all_operations()[operation], arguments)

    def approve(self, agent: str, note: str, reason: str, duration: timedelta | None = None) -> None:
        """The agent asks, the reviewer agrees, and the agent reads."""
        request = self._request(agent, note, reason)
        with Reviewer(self.home, self.identity(REVIEWER), self._keys) as reviewer:
            reviewer.approve(request, reviewer.examine(request)[1], duration)
        self.do(agent, "reveal", id=self.ids[note], reason=reason, wait_seconds=0)

    def deny(self, agent: str, note: str, reason: str, answer: str) -> None:
        self.do(REVIEWER, "approvals.deny", id=self._request(agent, note, reason), note=answer)

    def grant(self) -> None:
        """Makes a grant. Grants last only as long as their keeper, so they are no part of the history."""
        self.approve(CURSOR, "payments", "Running the payment tests", timedelta(hours=1))

    def ask(self) -> None:
        self._request(ASKER, "github", _REASON)

    def ask_another(self) -> None:
        self._request(CODEX, "staging", "Trying the new orders index on staging before the release")

    def ask_to_use_a_secret(self) -> None:
        """The keeper sends such a request only when its agent calls again, and this one never does."""
        with suppress(ApprovalPending):
            self.do(
                GEMINI,
                "use_secret",
                id=MAIL_KEY,
                method="POST",
                url=f"https://{MAIL_HOST}/v1/send",
                body={"to": "test@shop.example", "template": "order-shipped"},
                reason="Sending myself the new shipping email",
                wait_seconds=0,
            )

    def answer(self) -> str:
        """Waits for what `ask`'s agent is told. A refusal is raised."""
        request = RevealRequest(id=self.ids["github"], reason=_REASON, wait_seconds=3600)
        return self._client(ASKER).call(REVEAL, request).text

    def close(self) -> None:
        while self._clients:
            self._clients.popitem()[1].close()

    def _request(self, agent: str, note: str, reason: str) -> str:
        with suppress(ApprovalPending):
            self.do(agent, "reveal", id=self.ids[note], reason=reason, wait_seconds=0)
        waiting = self._client(REVIEWER).call(LIST_APPROVALS, Nothing()).approvals
        return next(request.id for request in waiting if request.agent == agent)

    def _client(self, agent: str) -> Client:
        if agent not in self._clients:
            who = self.identity(agent)
            is_person = agent == REVIEWER
            self._clients[agent] = (
                Reviewer(self.home, who, self._keys) if is_person else Client(self.home, who)
            )
        return self._clients[agent]
