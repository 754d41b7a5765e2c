"""Importing, against a real keeper."""

import json

import pytest

from tests import credentials

pytestmark = pytest.mark.usefixtures("vault")

MARKER = '{"type":"_aim","source":"mcp-knowledge-graph"}'


def entity(name, *observations, kind="service"):
    return json.dumps({"type": "entity", "name": name, "entityType": kind, "observations": observations})


def relation(source, target, kind="calls"):
    return json.dumps({"type": "relation", "from": source, "to": target, "relationType": kind})


@pytest.fixture
def write(tmp_path):
    def write(*lines, name="memory.jsonl", encoding="utf-8"):
        (tmp_path / name).write_text("\r\n".join(lines), encoding)
        return tmp_path / name

    return write


def counts(report):
    return report["imported"], report["duplicates"], report["sealed"]


def texts(cli, *arguments):
    return [result["text"] for result in cli.json("recall", *arguments)["results"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_graph_arrives_once(cli, vault, write, encoding):
    lines = [
        relation("api", "API"),
        "",
        entity("api", "Speaks gRPC") + entity("API"),
        relation("api", "mail"),
    ]
    path = write(*lines, '{"type":"entity","name":"bare"}', encoding=encoding)
    before = path.read_bytes()
    report = cli.json("import", path)
    assert (counts(report), report["problems"]) == ((6, 0, 0), [])
    assert counts(cli.json("import", path)) == (0, 6, 0)
    assert "Speaks gRPC" in texts(cli, "grpc")
    with vault.services.db.transaction():
        nodes = vault.services.graph.nodes.where("type = 'entity'")
    found = {n.text: (n.kind, n.placeholder) for n in nodes}
    typed = ("service", False)
    assert found == {"api": typed, "API": typed, "mail": (None, True), "bare": (None, False)}
    assert path.read_bytes() == before


def test_an_entity_with_no_observations_spoils_neither_its_neighbours_nor_search(cli, write):
    bare = '{"type":"entity","name":"billing","entityType":"service"}'
    assert (
        cli.json("import", write(entity("api", "Speaks gRPC"), bare, entity("db", "Runs nightly")))[
            "problems"
        ]
        == []
    )
    for query, names in {"service": ["api", "billing", "db"], "nightly": ["db"]}.items():
        found = cli.json("call", "search_nodes", json.dumps({"query": query}))["entities"]
        assert [each["name"] for each in found] == names
    assert "Runs nightly" in texts(cli, "nightly")


def test_bad_lines_are_numbered_and_the_rest_is_kept(cli, write):
    path = write(
        '{"type":"entity","name":"hush' + entity("api", "Speaks gRPC"),
        entity("db", credentials.private_key(), "x " * 40_000, "Runs nightly"),
        '{"type":"relation","from":"hush"}',
        "[1]",
    )
    done = cli("--json", "import", path)
    report = json.loads(done.out)
    assert (done.status, counts(report)) == (1, (4, 0, 0))
    assert [problem["line"] for problem in report["problems"]] == [1, 2, 2, 3, 4]
    assert "hush" not in done.out + done.err


def test_credentials_are_sealed_wherever_they_stand(cli, vault, write):
    tokens = [credentials.github_token() for _ in range(6)]
    filler = [f"Step {number} is manual" for number in range(120)]
    path = write(
        entity("ci", f"Token {tokens[0]}", *filler, f"Token {tokens[1]}"),
        entity(f"bot {tokens[2]}", kind=tokens[3]),
        relation("ci", f"hook {tokens[4]}", f"uses {tokens[5]}"),
    )
    assert counts(cli.json("import", path)) == (129, 0, 6)
    assert counts(cli.json("import", path)) == (0, 129, 0)
    stored = str(vault.sql("SELECT * FROM nodes") + vault.sql("SELECT * FROM edges"))
    assert not any(token in stored for token in tokens)


def test_the_context_comes_from_the_file_name_unless_given(cli, write):
    path = write(MARKER, entity("api", "Speaks gRPC"), name="memory-work.jsonl")
    cli.json("import", path)
    cli.json("import", path, "--context", "home", "--location", "global")
    assert "Speaks gRPC" in texts(cli, "grpc", "--context", "work", "--location", "project")
    assert "Speaks gRPC" in texts(cli, "grpc", "--context", "home", "--location", "global")
    assert texts(cli, "grpc", "--context", "default") == []


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "does not exist"), (b"\n", "is empty"), (b"\x89PNG\0\1", "binary"), (b"a,b", "no line")],
)
def test_a_file_with_nothing_to_import_says_why(cli, tmp_path, content, words):
    if content is not None:
        (tmp_path / "file").write_bytes(content)
    assert words in cli.error("import", tmp_path / "file")["message"]
