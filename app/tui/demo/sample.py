"""A small made-up project, stored through the real operations. Its credentials are new at every run."""

import secrets
import string
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from app.keeper.client import Client
from vault.clock import Clock
from vault.errors import ApprovalPending
from vault.home import Home
from vault.model.caller import Checkout, Identity
from vault.operations.approvals import REVEAL, RevealRequest
from vault.operations.memory import REMEMBER, RememberRequest

PROJECT = "orchard-shop"
ASKER = "claude-code"
_REASON = "Publishing v2.4.0: the release script needs it to push the tag and upload the build"


def _random(length: int) -> str:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(length))


def _notes() -> list[tuple[str, int, str, dict[str, Any]]]:
    """Who wrote it, how many hours ago, the text, and its other fields. The last secret is asked for."""
    return [
        ("claude-code", 960, "Prefers small commits with an imperative subject, and no emoji.",
         {"location": "global", "tags": ["preference"]}),
        ("codex", 700, "Use uv for Python projects; never install into the system interpreter.",
         {"location": "global", "tags": ["preference"]}),
        ("claude-code", 500, "Prices are whole cents in a BIGINT. Floats once cost us a cent on refunds.",
         {"about": ["billing"], "tags": ["decision"]}),
        ("cursor", 340, "The catalogue is cached in Redis for 5 minutes; saving a product clears its key.",
         {"about": ["catalogue"], "tags": ["cache"]}),
        ("codex", 220, f"Staging database: postgres://shop:{_random(20)}@db.staging.example/shop",
         {"tags": ["staging"]}),
        ("cursor", 150, "Refund disputes go to the payment provider's desk, disputes@payments.example.",
         {"about": ["billing"], "level": "sensitive"}),
        ("codex", 96, "To release: run make check, tag vX.Y.Z on main, then run scripts/release.sh.",
         {"tier": "procedural", "tags": ["release"]}),
        ("claude-code", 70, f"GitHub token for releases: {'ghp'}_{_random(36)}",
         {"tags": ["release"]}),
        ("cursor", 26, "test_cart_merge was flaky because two tests shared a session; each has its own now.",
         {"tier": "episodic", "about": ["checkout"], "tags": ["tests"]}),
        ("codex", 5, "Migrations must not lock the orders table: add an index with CONCURRENTLY.",
         {"tags": ["database", "decision"]}),
        ("claude-code", 2, "Payment webhooks can arrive twice and out of order, so handle_payment() in "
         "src/checkout/hooks.py records each event id before it marks an order as paid.",
         {"about": ["checkout", "billing"], "tags": ["gotcha", "webhooks"]}),
    ]  # fmt: skip


class Sample:
    def __init__(self, home: Home, folder: Path, clock: Clock) -> None:
        self._home = home
        self._clock = clock
        self._checkout = Checkout(path=str(folder / PROJECT), name=PROJECT)
        self._asker = self.identity(ASKER)
        self._wanted = ""

    def identity(self, agent: str) -> Identity:
        return Identity(agent=agent, checkout=self._checkout)

    def store(self, after_each: Callable[[], None] = lambda: None) -> None:
        for agent, hours, text, fields in _notes():
            request = RememberRequest(text=text, at=self._clock() - timedelta(hours=hours), **fields)
            with Client(self._home, self.identity(agent)) as client:
                stored = client.call(REMEMBER, request)
            if stored.id and stored.level == "secret":
                self._wanted = stored.id
            after_each()

    def ask(self) -> None:
        """Leaves the request waiting."""
        with suppress(ApprovalPending):
            self.answer(wait_seconds=0)

    def answer(self, wait_seconds: float = 3600) -> str:
        """What the asking agent is told. A refusal is raised."""
        with Client(self._home, self._asker) as client:
            request = RevealRequest(id=self._wanted, reason=_REASON, wait_seconds=wait_seconds)
            return client.call(REVEAL, request).text
