"""What is found in one real client is put before the model in another, with nobody asking."""

import json

import pytest

from tests import credentials
from tests.clients.desk import COMMANDS
from tests.clients.model import say
from tests.support import wait_for

# The request, the finding, and the later prompt.
STORIES = {
    "claude-code": (
        "The Stripe webhook fails signature verification in production.",
        "The JSON middleware parses the body before the signature check. Mount the webhook route before it.",
        "Stripe webhook signature verification is failing again, this time for refunds",
    ),
    "codex": (
        "The nightly invoice export times out against Postgres.",
        "The export query scans all invoices because issued_at has no index. Adding one ends the timeout.",
        "Why would the nightly invoice export time out on the Postgres replica?",
    ),
    "gemini-cli": (
        "Thumbnails of uploaded photos come out rotated sideways.",
        "Resizing drops the EXIF orientation. Call exif_transpose on each photo before making its thumbnail.",
        "Uploaded avatar photos are rotated sideways in their thumbnails",
    ),
    "opencode": (
        "Shoppers are logged out of the cart after each deploy.",
        "The cookie signing key is generated at boot, so a deploy voids every cookie. Keep it in config.",
        "After the last deploy shoppers were logged out and lost their cart",
    ),
}


@pytest.mark.timeout(900)
def test_each_client_is_told_what_the_one_before_it_found(desk):
    ring = list(COMMANDS)
    tokens = {client: credentials.github_token() for client in ring}
    for client in ring:
        assert desk.json("connect", client, "--hook", "--capture", *desk.as_reviewer)["capture"]
        desk.trust(client)

    for client, (request, finding, _) in STORIES.items():
        exchange = desk.talk(client, f"{request} Use the token {tokens[client]} for the logs.", say(finding))
        assert tokens[client] in exchange.sent(0)
    for _, finding, _ in STORIES.values():
        wait_for(lambda finding=finding: finding in desk.run("recall", finding, "--json").stdout, 60)

    # No source is the last session when its reader starts, so the briefing can't be what tells it.
    for source, reader in zip(ring, [*ring[1:], ring[0]], strict=True):
        _, finding, prompt = STORIES[source]
        # On a busy machine the hook gives up before the keeper answers, as it should.
        for _ in range(3):
            exchange = desk.talk(reader, prompt, say("Looking."))
            assert not any(token in exchange.everything for token in tokens.values())
            if finding in exchange.sent(0):
                break
        assert finding in exchange.sent(0), desk.run("hook", "--explain", prompt).stdout

    listed = desk.json("sessions", "list")["sessions"]
    latest = {session["client"]: session for session in reversed(listed)}.values()
    kept = json.dumps([desk.json("sessions", "show", session["id"]) for session in latest])
    assert "lockleaf-record" not in kept and not any(token in kept for token in tokens.values())
    assert len({leak["file"] for leak in desk.json("leaks", *desk.as_reviewer)}) >= len(ring)
