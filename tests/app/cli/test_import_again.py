"""Imported facts follow their file."""

import subprocess
from pathlib import Path

import pytest

from tests import credentials
from tests.app.cli.test_import import entity, relation
from tests.app.cli.test_import_notes import nodes, put

FIRST = "## Git\n- Deploys go out on Fridays\n- Squash every branch\n- Sign your commits\n"
SECOND = "## Git\n- Deploys go out on Tuesdays\n- Sign your commits\n- Tags need a changelog\n"


def recalled(cli):
    return {found["text"]: found["id"] for found in cli.json("recall", "--limit", "50")["results"]}


def listed(report):
    return [[fact["text"] for fact in report[name]] for name in ("superseded", "removed")]


def test_an_edit_supersedes_a_removal_leaves_recall_and_undo_restores_both(cli, vault):
    cli.json("import", put("CLAUDE.md", FIRST))
    before = recalled(cli)
    dry = cli.json("import", put("CLAUDE.md", SECOND), "--dry-run")
    assert recalled(cli) == before
    report = cli.json("import", "CLAUDE.md")
    assert listed(report) == listed(dry) == [["Git: Deploys go out on Fridays"], ["Git: Squash every branch"]]
    assert recalled(cli).keys() == {f"Git: {line[2:]}" for line in SECOND.splitlines()[1:]}
    vault.clock.advance(days=400)
    cli.json("gc")
    cli.json("import", "--undo", report["import_id"])
    assert {n.id for n in nodes(vault) if not (n.hidden or n.superseded_at)} == set(before.values())
    assert "already taken back" in cli("import", "--undo", report["import_id"]).err
    assert "no import has that id" in cli("import", "--undo", "nonsense").err
    assert listed(cli.json("import", "CLAUDE.md")) == listed(report)


def test_a_fact_stays_if_pinned_edited_or_in_another_file(cli, vault):
    cli.json("import", put("CLAUDE.md", FIRST), put("AGENTS.md", "## Git\n- Sign your commits"))
    ids = recalled(cli)
    vault.reviewer().do("retention.pin", ids=[ids["Git: Squash every branch"]])
    cli.json("remember", "Deploys are daily", "--supersedes", ids["Git: Deploys go out on Fridays"])
    before = recalled(cli)
    assert cli.json("import", "CLAUDE.md")["imported"] == 0
    assert listed(cli.json("import", put("CLAUDE.md", "Be brief"))) == [[], []]
    for nothing in ("", "\n\n", "---\ntitle: Empty\n---\n"):
        cli("import", put("AGENTS.md", nothing))
    assert before.keys() < recalled(cli).keys()
    assert listed(cli.json("import", put("AGENTS.md", "Be kind"))) == [[], ["Git: Sign your commits"]]


def test_a_secret_stays_when_it_is_taken_out_of_the_file(cli, vault):
    cli.json("import", put("CLAUDE.md", f"{FIRST}- The bot has {credentials.github_token()}"))
    assert listed(cli.json("import", put("CLAUDE.md", FIRST))) == [[], []]
    assert "Git: The bot has [SEALED:github_token]" in recalled(cli)


@pytest.mark.parametrize("text", ["The password is {}, for:\n- staging\n- CI", "# Ops\n**Password:**\n\n{}"])
def test_a_credential_in_or_after_a_lead_in_is_sealed(cli, vault, text):
    password = f"Walnut{credentials.chars(4, '123456789')}!x"
    assert cli.json("import", put("a.md", text.format(password)))["sealed"]
    assert password.lower() not in vault.dump()
    assert cli.json("import", "a.md")["imported"] == 0


def test_another_clone_has_the_same_files(cli, vault, tmp_path, monkeypatch):
    for name, text in (("one", FIRST), ("two", SECOND)):
        put(tmp_path / name / "web/AGENTS.md", text)
        monkeypatch.chdir(tmp_path / name)
        for words in (["init", "-q"], ["remote", "add", "origin", "https://example.com/a/shop"]):
            subprocess.run(["git", *words], check=True)
        report = cli.json("import", ".")
    assert listed(report)[1] == ["web/ > Git: Squash every branch"]


def test_agents_own_files_are_found_and_front_matter_makes_rules(cli, vault):
    wanted = [".claude/CLAUDE.md", ".claude/rules/a.md", ".serena/memories/b.md", ".cursorrules"]
    for name in (*wanted, ".claude/worktrees/x/CLAUDE.md", ".claude/memory.json", ".serena/c.md", ".x/d.md"):
        put(f"all/{name}", f"From {name}")
    rule = "---\ndescription: SQL\nglobs: *.sql, db/*.{{a,b}}\nalwaysApply: {}\n---\n- Use snake case"
    put("all/.cursor/rules/sql.mdc", rule.format("true"))
    cli.json("import", "all")
    assert {node.text.partition("From ")[2] for node in nodes(vault) if not node.is_rule} == set(wanted)
    (found,) = (node for node in nodes(vault) if node.is_rule)
    assert (found.about, found.paths, found.always) == (["SQL"], ["*.sql", "db/*.{a,b}"], True)
    report = cli.json("import", put("all/.cursor/rules/sql.mdc", rule.format("false")))
    assert not any(node.always for node in nodes(vault))
    cli.json("import", "--undo", report["import_id"])
    assert [node.id for node in nodes(vault) if node.always] == [found.id]


def test_a_confirmed_rule_that_left_its_file_waits_for_the_person(cli, vault):
    cli.json("import", put("a.mdc", "---\nalwaysApply: true\n---\n- Never push\n- Lint"))
    vault.reviewer().do("rules.confirm", ids=[recalled(cli)["Never push"]])
    report = cli.json("import", put("a.mdc", "---\nalwaysApply: true\n---\n- Lint"))
    assert "stays for now" in report["warnings"][0]
    assert "Never push" in recalled(cli)
    vault.reviewer().approve_next()
    assert recalled(cli).keys() == {"Lint"}


def test_undo_takes_back_entities_and_links(cli, vault):
    report = cli.json("import", put("memory.jsonl", f"{entity('ci', 'Is slow')}\n{relation('ci', 'db')}"))
    undone = cli.json("import", "--undo", report["import_id"])
    assert (len(undone["forgotten"]), undone["unlinked"], recalled(cli)) == (2, 1, {})


@pytest.mark.parametrize("lead_in", ["**Never:**", "## Never", "Never:", "- Lint\n**Never:**", "- Never:"])
def test_a_bullet_carries_its_lead_in(cli, vault, lead_in):
    cli.json("import", put("a.md", f"{lead_in}\n- Force-push\n- Skip CI"))
    assert recalled(cli).keys() - {"Lint"} == {"Never: Force-push", "Never: Skip CI"}


def test_a_first_import_supersedes_what_the_release_made_of_the_file(old_machine):
    file = Path(old_machine.project, "CLAUDE.md")
    file.write_text(f"Be brief\n\n# Git\n**Never:**\n- Force-push\n- Leak {credentials.github_token()}\n")
    rule = put(file.with_name("sql.mdc"), "---\nglobs: *.sql\n---\nUse snake case")
    old_machine.init()
    old_machine.json("import", file, rule)
    old_machine.upgrade()
    old_machine.json("unlock", *old_machine.as_reviewer)
    before = recalled(old_machine)
    report = old_machine.json("import", file, rule)
    assert recalled(old_machine).keys() == {
        "Be brief",
        "Git > Never: Force-push",
        "Git > Never: Leak [SEALED:github_token]",
        "[*.sql]: Use snake case",
    }
    old_machine.json("import", "--undo", report["import_id"])
    assert recalled(old_machine) == before


def test_shared_headings_make_no_facts_alike(cli, vault):
    headings = "# Guidelines for the storefront\n## Database practices with Prisma and Supabase\n"
    bullets = "- Keep 2 replicas\n- Name tables in the plural\n- Keep 5 backups\n- Don't name indexes\n"
    cli.json("recall", "waits for the model")
    cli.json("import", put("CLAUDE.md", headings + bullets))
    cli.json("import", put("AGENTS.md", headings + "- Seeds moved to a script\n- Don't log queries"))
    results = cli.json("recall", "how many database replicas do we keep?")["results"]
    assert results[0]["text"].endswith("Keep 2 replicas")
    assert not any("newer" in result for result in results)
    assert not cli.json("tidy")["contradictions"]
    cli.json("import", put("GEMINI.md", headings + "- Don't name tables in the plural"))
    [pair] = [pair for pair in cli.json("tidy")["contradictions"] if "tables" in pair["older"]["text"]]
    assert pair["why"] == "one denies the other"


def test_a_rules_globs_and_a_facts_headings_are_shown_once(cli, vault):
    cli.json("import", put("sql.mdc", "---\nglobs: *.sql\n---\n# Schema\n- Only add columns"))
    assert "- In *.sql: Schema: Only add columns [" in cli("briefing").out
    assert "\n  Schema\n" not in cli("recall", "columns").out


def test_what_was_removed_is_told_by_its_own_words(cli, vault):
    headings = f"# {'Long title ' * 12}\n## Git\n"
    cli.json("import", put("CLAUDE.md", headings + "- Squash branches\n- Sign tags"))
    assert "Git: Squash branches" in cli("import", put("CLAUDE.md", headings + "- Sign tags")).out
