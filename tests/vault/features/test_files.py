from pathlib import Path

import pytest

from tests.credentials import github_token
from tests.repositories import repository
from tests.vault.features.sessions.records import capture
from vault.errors import Invalid, NotFound
from vault.text.file_names import named_in

CART = "src/cart.py"


@pytest.fixture
def root(vault):
    return vault.identity("coder").checkout.path


def ingest(agent):
    uses = [
        {"source": "", "relation": "imports", "path": CART, "symbol": ""},
        {"source": "pay", "relation": "calls", "path": CART, "symbol": "Cart.total"},
    ]
    own = [
        {"source": "", "relation": "imports", "path": "src/tax.py", "symbol": ""},
        {"source": "Cart.total", "relation": "calls", "path": CART, "symbol": "Cart"},
    ]
    files = [
        {"path": CART, "symbols": ["Cart", "Cart.total"], "edges": own},
        {"path": "src/checkout.py", "symbols": ["pay"], "edges": uses},
        {"path": "src/tax.py"},
    ]
    agent.do("code.store", files=files)


def listed(vault, **arguments):
    return [(row["path"], row["place"]) for row in vault.reviewer().do("files.list", **arguments)["files"]]


def page(vault, path=CART, **arguments):
    reviewer = vault.reviewer()
    project = next(row["project"] for row in reviewer.do("files.list")["files"] if row["place"] == "shop")
    return reviewer.do("files.page", path=path, project=project, **arguments)


def entries(vault, group, path=CART):
    return [(each["text"], each["note"]) for each in page(vault, path)["entries"] if each["group"] == group]


def files_of(vault, node):
    return [row["path"] for row in vault.reviewer().do("files.of", node=node)["files"]]


def test_a_page_gathers_all_that_is_known_of_a_file(vault):
    coder = vault.agent()
    ingest(coder)
    coder.remember("Totals are in cents", about=[CART])
    coder.remember("It rounds half up", about=[f"code:{CART}::Cart.total"])
    coder.remember(f"The bug was at {CART}:12, near the top.")
    coder.remember("No floats here", paths=["src/*.py"])
    coder.remember("No raw SQL", paths=["db/**"])
    capture(vault, "Fix the total", "Done", files_changed=[CART, "src/tax.py"])
    vault.put_in_run("Unused import", metadata={"file": CART, "line": 1, "severity": "low"})
    vault.put_in_run("Injection", graph="audit", metadata={"file": CART, "line": 9, "severity": "high"})
    vault.agent(project="blog").remember("Another cart", about=[CART])

    assert [(each["group"], each["text"], each["note"]) for each in page(vault)["entries"]] == [
        ("memories", "It rounds half up", "about Cart.total"),
        ("memories", "Totals are in cents", "about it"),
        ("memories", f"The bug was at {CART}:12, near the top.", "names it"),
        ("rules", "No floats here", "src/*.py"),
        ("sessions", "Fix the total", "changed it"),
        ("findings", "Injection", "audit"),
        ("findings", "Unused import", "review"),
        ("callers", "src/checkout.py::pay", "calls Cart.total"),
        ("importers", "src/checkout.py", ""),
        ("imports", "src/tax.py", ""),
        ("symbols", "Cart", ""),
        ("symbols", "Cart.total", ""),
    ]
    rows = vault.reviewer().do("files.list", search="cart")["files"]
    assert {row["place"]: row["known"] for row in rows} == {
        "shop": ["memories", "sessions", "findings", "code"],
        "blog": ["memories"],
    }


def test_every_spelling_of_a_path_is_one_file(vault, root):
    spellings = [
        CART,
        f"./{CART}",
        "src\\cart.py",
        f"code:{CART}",
        f"{root}/{CART}",
        f"file://{root}/src/c%61rt.py",
    ]
    for number, spelling in enumerate(spellings):
        vault.agent().remember(f"Note {number}", about=[spelling])

    assert listed(vault) == [(CART, "shop")]
    for spelling in spellings:
        assert page(vault, spelling)["counts"]["memories"] == len(spellings)
        assert listed(vault, search=spelling) == [(CART, "shop")]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("See `app/x.py`, (docs/a.md#setup) and **setup.py**.", ["app/x.py", "docs/a.md", "setup.py"]),
        ("The Makefile and deploy/Dockerfile read .env", ["Makefile", "deploy/Dockerfile", ".env"]),
        ("Use Node.js 20.1 and/or self.clock, e.g. at example.com or https://example.com/a.html", []),
        ("Match src/*.py, github.com/acme/x.git and 1/2.5", []),
    ],
)
def test_only_what_looks_like_a_file_is_taken_for_one(text, paths):
    assert named_in(text) == paths


def test_a_bare_name_counts_for_the_only_file_that_has_it(vault):
    coder = vault.agent()
    ingest(coder)
    memory = coder.remember("cart.py is slow")
    assert entries(vault, "memories") == [("cart.py is slow", "names it")]
    assert files_of(vault, memory) == [CART]

    assert files_of(vault, coder.remember("See [the tax](../tax.py)")) == ["src/tax.py"]
    assert listed(vault, search="../") == []

    coder.do("code.store", files=[{"path": "old/cart.py"}])
    assert entries(vault, "memories") == []
    assert files_of(vault, memory) == ["old/cart.py", CART]


def test_the_list_is_paged_in_order_and_searched(vault, root):
    paths = [".github/ci.yml", "a.py", "a.py.md", f"{root}/b/100%_x.py", "c/Z.py", "/etc/app/x.conf"]
    for path in paths:
        vault.agent().remember(f"Note {paths.index(path)}", about=[path])
    vault.agent(project="blog").remember("Theirs", about=["a.py"])
    reviewer, seen, cursor = vault.reviewer(), [], None
    while not seen or cursor:
        reply = reviewer.do("files.list", limit=1, cursor=cursor)
        seen, cursor = seen + [row["path"] for row in reply["files"]], reply["next_cursor"]

    assert seen == [".github/ci.yml", "a.py", "a.py", "a.py.md", "b/100%_x.py", "c/Z.py", "/etc/app/x.conf"]
    assert listed(vault, search="%_") == [("b/100%_x.py", "shop")]
    assert listed(vault, search="z.PY c/") == [("c/Z.py", "shop")]
    assert listed(vault, search="memory") == listed(vault, having="code") == []
    blog = next(space["id"] for space in reviewer.do("spaces")["spaces"] if space["project"] == "blog")
    assert listed(vault, space=blog) == [("a.py", "blog")]


def test_a_group_is_paged(vault):
    for line in range(1, 6):
        vault.put_in_run(f"Note {line}", metadata={"file": CART, "line": line})
    first = page(vault, group="findings", limit=3)
    rest = page(vault, group="findings", limit=3, cursor=first["next_cursor"])

    assert [each["line"] for each in first["entries"] + rest["entries"]] == ["1", "2", "3", "4", "5"]
    assert (rest["counts"]["findings"], rest["next_cursor"]) == (5, None)


def test_a_file_is_reached_from_any_node(vault):
    coder = vault.agent()
    ingest(coder)
    linked = vault.put_in_run("Race").id
    vault.agent("scanner").do(
        "graph.add", graph_id="review", edges=[{"type": "found_in", "source": linked, "target": CART}]
    )
    symbol = vault.reviewer().do("explore.find", text=f"code:{CART}::Cart")["nodes"][0]["id"]

    assert files_of(vault, linked) == files_of(vault, symbol) == [CART]
    assert entries(vault, "findings") == [("Race", "review")]
    assert files_of(vault, capture(vault, files_changed=["a.txt", CART]).id) == ["a.txt", CART]
    assert files_of(vault, coder.remember("No floats", paths=["src/c*"])) == [CART, "src/checkout.py"]
    assert files_of(vault, coder.remember("Deploys are on Fridays")) == []


def test_an_imported_file_is_listed_and_reached_from_its_memories(vault):
    folder = repository(vault.folder / "notes")
    (Path(folder) / "docs/team").mkdir(parents=True)
    for name in ("docs/team/setup.md", "other.md"):
        (Path(folder) / name).write_text("Prices are in euros\n")
    fact = {"line": 1, "heading_line": 1, "text": "Prices are in euros"}
    coder = vault.agent(project=folder)
    coder.do("import", source="setup.md", file="docs/team/setup.md", entries=[fact])

    (row,) = vault.reviewer().do("files.list")["files"]
    (entry,) = vault.reviewer().do("files.page", path=row["path"], project=row["project"])["entries"]
    assert (entry["text"], entry["note"]) == ("Prices are in euros", "imported from it")
    assert files_of(vault, entry["id"]) == [row["path"]] == ["docs/team/setup.md"]


def test_what_is_gone_or_sealed_is_not_shown(vault):
    coder, token = vault.agent(), github_token()
    coder.remember(f"It pushes with {token}", about=[CART])
    coder.do("forget", id=coder.remember("Forgotten", about=[CART]))
    coder.remember("Corrected", supersedes=coder.remember("Wrong", about=[CART]), about=["src/tax.py"])
    coder.remember("Passing, like tmp/a.py", about=[CART], ttl="1h")
    vault.clock.advance(hours=2)

    (entry,) = page(vault)["entries"]
    assert entry["sealed"] and token not in entry["text"]


def test_a_vault_from_before_the_index_gains_it_on_opening(vault):
    vault.agent().remember("Totals are in cents", about=[CART])
    vault.sql("DELETE FROM facets WHERE name = 'path'")
    vault.sql("DELETE FROM local WHERE name = 'paths_version'")
    vault.restart()

    assert entries(vault, "memories") == [("Totals are in cents", "about it")]


def test_bad_requests_are_refused_in_words(vault):
    reviewer = vault.reviewer()
    for cursor in ("x", "[1, 2]", "{}", '["\\ud800", null]'):
        with pytest.raises(Invalid, match="cursor"):
            reviewer.do("files.list", cursor=cursor)
    with pytest.raises(Invalid, match="names no file"):
        reviewer.do("files.page", path="./")
    with pytest.raises(NotFound, match="no project"):
        reviewer.do("files.page", path=CART, project="nobody")
