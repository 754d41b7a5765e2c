import pytest

from vault.model.graph import Content
from vault.text.cues.blockers import is_blocker
from vault.text.cues.transience import why_transient

PASSING = {
    "head": """
        origin/main is exact SHA X
        origin/main is exact SHA 3fa018b9
        main is at 3fa018b
        `develop` points to `9c1d2e3f4a5b`
        HEAD is now 9c1d2e3
        HEAD=9c1d2e3
        The tip of feature/cart is 77ab01c
        Current head SHA: 0a1b2c3d4e5f60718293a4b5c6d7e8f901234567
        The latest commit on the payments branch is 4be91aa
        PR #88 head is 4be91aa
        PR #507 is green on head SHA Y
        origin/release-2 @ 4be91aa
        We're on commit 4be91aa
        Branch cart-v2 is at commit 1234567
        Rebased onto 4be91aa
    """,
    "ci": """
        CI is green
        CI is green, so we should merge now
        PR #507 has passing checks
        CI green on main
        The build is red again
        All checks are passing on PR 41
        PR #12 is green
        Checks on #77 are still pending
        CI status: failed
        The pipeline for feature/cart is running
        All 342 tests pass
        CI rerun #3 passed
        CI failed on the second attempt
        Tests are currently failing on main
        main is broken right now
        Waiting for CI to finish
        Reran the flaky e2e job
        Auth moved to OIDC. GitHub Actions is green.
    """,
    "review": """
        mergeable=CLEAN
        mergeStateStatus: BEHIND
        PR #9 is mergeable
        PR #14 is approved and ready to merge
        PR #14 status: CLEAN
        MR !31 has merge conflicts
        Pull request 14 is awaiting review from Dana
        PR 15 is ready to merge
        The branch is 3 commits behind main
        PR #4 is still open
    """,
    "scratch": """
        WIP: half of the parser is moved
        [WIP] splitting the cart module
        Scratch note: try a smaller batch if this is slow
        Note to self: remove the print before pushing
        TODO on this branch: rename the helper
        Currently working on the login form
        I left off in cart.py
        The current branch is feature/cart
        The working tree is dirty
    """,
}
LASTING = """
    Prod parity is blocked by the active deploy-script idempotency bug.
    PR-C must not start until prod parity is restored and SSOT is refreshed.
    Tester owns post-deploy smoke by default.
    We decided to drop Redis in commit 3fa018b.
    Decision: keep the monorepo (see 3fa018b on main).
    The regression was introduced in 9c1d2e3 and fixed in 77ab01c.
    Commit 9c1d2e3 switched the parser to lark.
    Release 2.1 was cut from main at 4be91aa.
    The vendored zlib is pinned to 4be91aa.
    GO for release 2.1, verified against commit 4be91aa.
    CI must be green before merging.
    Merge only when the checks are passing.
    If the build is red, revert first.
    CI runs on GitHub Actions.
    Tests are running in Docker on CI.
    The tests fail on Windows without long paths enabled.
    The build failed in 2024 because the cache key ignored the lock file.
    We use blue-green deploys.
    The primary button is green and errors are red.
    Orders stay pending for ten minutes.
    The job is pending payment confirmation by design.
    Failing tests are quarantined in tests/flaky.
    The default branch is main.
    main is protected and needs two approvals.
    The brand colour is #1a2b3c4d.
    The head of engineering is Dana.
    The HEAD request returns 200.
    The checksum uses SHA 256.
    The main account is 123456789012.
    Read mergeable status from GitHub, not from memory.
    Scratch files go in /var/scratch.
    Temporary credentials last an hour.
    WIP commits are squashed on merge.
    PR #507 added retries to the webhook client.
    PR #507 was merged.
    The linter passed to us by the platform team is ruff.
    Keep the build green.
    GO: release 1.4 approved with CI green on 1a2b3c4.
    A PR is mergeable after two approvals.
    Nightly builds are queued at 02:00 UTC.
    The last commit that supports Python 2 is 1a2b3c4.
    A red build stops the release train.
    Jobs are queued in Redis.
    The pipeline is broken into three stages.
    The workflow is passing tokens through env vars.
    The main branch is clean of generated files.
"""
BLOCKERS = """
    Blocker: CI is red on PR #507
    The release is blocked on a failing e2e job
    CI is red on main, which blocks the 2.1 release
    PR #9 has merge conflicts and is holding up the launch
    We can't deploy until the certificate is renewed
    The migration is on hold
"""
NOT_BLOCKERS = """
    The release is no longer blocked by the certificate
    The flaky test is not a blocker
    Blockers: none
    The certificate blocker is resolved
    An ad blocker hides the banner
    Port 25 is blocked by the firewall
    bcrypt blocks the event loop
    Use non-blocking sockets
    A provider cannot deploy until it has verified its pacts
    When you are blocked on a review, ask in the channel
"""


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


@pytest.mark.parametrize("reason", PASSING)
def test_passing_state_is_recognised(reason):
    assert [text for text in lines(PASSING[reason]) if why_transient(Content(text=text)) != reason] == []


def test_rules_history_and_lookalikes_last():
    assert [text for text in lines(LASTING) if why_transient(Content(text=text))] == []


def test_blockers_are_told_from_other_uses_of_the_word():
    assert [text for text in lines(BLOCKERS) if not is_blocker(Content(text=text))] == []
    assert [text for text in lines(NOT_BLOCKERS) if is_blocker(Content(text=text))] == []


def test_a_transient_fact_is_stored_with_a_warning(vault):
    agent = vault.agent()
    reply = agent.do("remember", text="PR #507 is green")
    assert reply["status"] == "stored"
    assert "will go stale" in reply["warnings"][0]


def test_passing_state_that_is_meant_gets_no_warning(vault):
    agent = vault.agent()
    meant = [{"tags": ["Blocker"]}, {"about": ["Release_Blockers"]}, {"ttl": "1h"}, {"tier": "episodic"}]
    for number, extra in enumerate(meant):
        assert not agent.do("remember", text=f"CI is red on PR #{number}", **extra).get("warnings")
    assert not agent.do("remember", text="CI is red on PR #9, which blocks the release").get("warnings")


def test_a_current_entity_is_overgrown_until_it_is_trimmed(vault):
    agent = vault.agent()
    items = [{"text": f"Service {n} has an owner", "about": ["Shop_Current"]} for n in range(21)]
    stored = agent.do("remember", items=items)["items"]
    assert [bool(item.get("warnings")) for item in stored] == [False] * 20 + [True]
    for item in stored[:2]:
        agent.do("forget", id=item["id"])
    assert not agent.do("remember", text="Billing has an owner", about=["Shop_Current"]).get("warnings")
