import pytest

from app.tui.sections.overview.inbox.notices import in_the_app, notices
from tests.app.tui.driving import make_app, opened, running, screen_text, see, settle, until
from tests.app.tui.staging import staged, still
from tests.credentials import github_token
from tests.vault.features.capture.writing import say
from vault.operations.rules import RuleCounts
from widgets.inbox.comparison import differing, from_first_difference, on_one_line

OLD, NEW = "The API listens on port 8080", "The API now listens on port 9090"
SEAL = "pii_secret_filter: {secret_patterns: [{name: door, pattern: 'zq[0-9]{6}'}]}"
INBOX = "overview/inbox"


def rows(pilot):
    return [(item.kind, item.text) for item in pilot.app.workspace.section.view.table.items]


async def press(pilot, *keys):
    await pilot.press(*keys)
    await settle(pilot)


def marked(text):
    return [text.plain[span.start : span.end] for span in text.spans]


def test_the_words_that_differ_are_marked():
    older, newer = differing("Deploy [b]v1.2[/b] on Fridays.", "deploy [b]v1.3[/b] on Fridays, after lunch.")
    assert (marked(older), marked(newer)) == (["v1.2"], ["v1.3", ", after lunch"])
    shared = "word " * 1000
    older = from_first_difference(differing(f"{shared}red", f"{shared}blue")[0])
    assert (len(older) < 80, marked(older)[-1]) == (True, "red")


@pytest.mark.parametrize(
    ("newer", "older", "row"),
    [
        ("[b]one\ntwo", "three", "[b]one two ≠ three"),
        ("a" * 50, "b" * 50, "aaaaaaaaaaaaaa… ≠ bbbb…"),
        ("on port 9443", "on port 8443", "on port 9443 ≠ …8443"),
        ("a" * 50, "bb", "aaaaaaaaaaaaaaaaa… ≠ bb"),
        ("aa", "b" * 50, "aa ≠ bbbbbbbbbbbbbbbbb…"),
    ],
)
def test_a_conflict_s_two_facts_share_its_row(newer, older, row):
    assert on_one_line(newer, older, 23).plain == row


@pytest.mark.parametrize(("key", "left"), [("n", [NEW]), ("s", [OLD]), ("b", [NEW, OLD])])
async def test_one_key_settles_a_conflict_and_one_takes_it_back(vault, coder, key, left):
    coder.remember(OLD), coder.remember(NEW)
    async with running(vault, section=INBOX) as pilot:
        assert rows(pilot) == [("conflict", NEW)]
        await see(pilot, "The API now listens")
        await see(pilot, "≠ …listens on")
        await press(pilot, key)
        await see(pilot, "Nothing needs you")
        assert coder.texts("API port") in (left, left[::-1])
        await press(pilot, "u")
        assert rows(pilot) == [("conflict", NEW)]
        assert "newer" in coder.do("recall", query="API port")["results"][1]


async def test_a_key_settles_the_marked_rows_of_its_kind_and_leaves_the_others_marked(vault, coder):
    coder.remember("Never push to main", always=True, location="global")
    vault.agent(project="blog").remember("Spell-check each post", always=True)
    coder.remember("CI is green on PR 412")
    vault.clock.advance(days=2)
    async with running(vault, "ctrl+a", "c", section=INBOX) as pilot:
        assert rows(pilot) == [("stale", "CI is green on PR 412")]
        assert all(rule["confirmed"] for rule in vault.reviewer().do("rules.list")["rules"])
        await see(pilot, "1 marked")
        await press(pilot, "d")
        assert (rows(pilot), "CI is green on PR 412" in coder.texts()) == ([], False)
        await press(pilot, "u", "u")
        assert [kind for kind, _ in rows(pilot)] == ["rule", "rule", "stale"]
        await press(pilot, "G", "t")
    vault.restart()
    async with running(vault, section=INBOX) as pilot:
        assert [kind for kind, _ in rows(pilot)] == ["rule", "rule"]


async def test_a_stale_fact_is_corrected_in_place(vault, coder):
    coder.remember("CI is green on PR 412", tags=["ci"])
    vault.clock.advance(days=2)
    async with running(vault, "e", section=INBOX) as pilot:
        pilot.app.focused.text = "The pipeline takes ten minutes"
        await press(pilot, "ctrl+o")
        await see(pilot, "Nothing needs you")
        assert coder.texts(tags=["ci"]) == ["The pipeline takes ten minutes"]
        await press(pilot, "u")
        await until(pilot, lambda: rows(pilot) == [("stale", "CI is green on PR 412")])


async def test_credentials_are_listed_without_their_values_until_rotated(vault, coder, tmp_path):
    token, claude = github_token(), tmp_path / "user" / ".claude"
    coder.remember("The door opens with zq123456")
    vault.set_policy(SEAL)
    say(claude, "one", tmp_path / "projects" / "shop", f"Use {token} for that")
    async with running(vault, section=INBOX) as pilot:
        vault.reviewer().do("capture.on", folders={"claude-code": [str(claude / "projects")]})
        await until(pilot, lambda: [kind for kind, _ in rows(pilot)] == ["leak", "leak"])
        before = rows(pilot)
        for key in "gG":
            await press(pilot, key)
            assert not any(value in screen_text(pilot.app) for value in (token[4:], "123456"))
        await press(pilot, "ctrl+a", "r")
        assert (rows(pilot), vault.agent().do("status")["problems"]) == ([], [])
        await press(pilot, "u")
        assert rows(pilot) == before


async def test_it_says_what_it_has_not_checked_and_goes_on_when_asked(vault, coder, monkeypatch):
    monkeypatch.setattr("vault.features.inbox.doubts.FACTS_A_CALL", 1)
    monkeypatch.setattr("app.tui.sections.overview.inbox.examination.DEPTH", 2)
    for text in (OLD, NEW, "Invoices are in euros", "Ana owns the design system"):
        coder.remember(text)
    async with running(vault, section=INBOX) as pilot:
        await see(pilot, "Checked the newest 2 facts, not 2 older")
        assert rows(pilot) == []
        await press(pilot, "m")
        await see(pilot, "Checked 4 facts")
        assert rows(pilot) == [("conflict", NEW)]
        coder.remember("Invoices are now in dollars, not in euros")
        await until(pilot, lambda: len(rows(pilot)) == 2)


async def test_the_strip_counts_what_waits_and_the_notice_points_there(vault, coder):
    coder.remember("Never push to main", always=True)
    coder.remember(OLD), coder.remember(NEW)
    async with running(vault) as pilot:
        await see(pilot, "Inbox 1+")
        (notice,) = (note.message for note in pilot.app._notifications)
        assert "Inbox" in notice and "lockleaf" not in notice
        await pilot.app.screen.action_open(INBOX)
        await see(pilot, "Inbox 2 ")


def test_leaks_and_rules_share_one_notice_and_other_problems_keep_theirs():
    warnings = ["Run `lockleaf leaks`.", "The disk is full.", "Run `lockleaf exposed list`."]
    rules = RuleCounts.model_construct(unconfirmed=1, waiting=1, left_out=0)
    assert notices(list(map(in_the_app, warnings)), rules, None) == [
        ("The disk is full.", True),
        ("In Overview's Inbox: leaked credentials and 2 rules to confirm.", True),
    ]
    assert notices([], rules, rules) == []


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
def test_picture(snap_compare, tmp_path, size):
    async def run(pilot):
        await opened(pilot)
        await pilot.app.screen.action_open(INBOX)
        await settle(pilot)
        await press(pilot, "j", "j")
        assert [kind for kind, _ in rows(pilot)] == ["rule", "rule", "conflict", "stale"]
        pilot.app.clear_notifications()
        await still(pilot)

    with staged(tmp_path) as stage:
        agent = stage.agent("claude-code")
        agent.remember("Ask before any git push --force", always=True, location="global")
        agent.remember("Migrations only add columns", paths=["db/**/*.sql"])
        agent.remember("CI is green on PR 412")
        old = agent.remember("Failed card payments are retried 3 times, an hour apart, by the billing worker")
        stage.clock.advance(days=12)
        agent = stage.agent("codex")
        new = agent.remember("Failed card payments are retried 5 times, a day apart, by the billing worker")
        agent.do("edges.link", source=new, target=old, rel_type="contradicts")
        stage.clock.advance(hours=2)
        stage.settle()
        assert snap_compare(make_app(stage), terminal_size=size, run_before=run)
