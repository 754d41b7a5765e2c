import json
import shutil

import pytest
from mcp import types

from app.mcp.framing import decode
from app.mcp.project import ProjectFinder
from tests.mcp_client import mcp_agent
from tests.repositories import git, repository
from tests.support import make_project
from vault.errors import Invalid


@pytest.mark.parametrize(
    ("cwd", "roots", "expected"),
    [
        ("projects/shop", [], "shop"),
        ("plain", [], None),
        ("plain", ["plain", "projects/my blög", "projects/shop"], "my blög"),
        ("projects/shop", ["projects/my blög"], "my blög"),
        ("projects/shop", ["projects/my blög", "projects/shop"], "shop"),
        ("projects/shop", ["projects"], "shop"),
        ("projects/shop", ["plain"], None),
    ],
)
def test_the_project_comes_from_the_roots_or_the_folder(tmp_path, shop, monkeypatch, cwd, roots, expected):
    make_project(tmp_path, "my blög")
    (tmp_path / "plain").mkdir()
    monkeypatch.chdir(tmp_path / cwd)
    finder = ProjectFinder(None)
    finder.set_roots([(tmp_path / root).as_uri() for root in roots])
    assert (finder.current() or {}).get("name") == expected


def test_a_folder_that_becomes_a_project_stays_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    finder = ProjectFinder(None)
    assert finder.current() is None
    (tmp_path / ".lockleaf").mkdir()
    assert finder.current()["path"] == str(tmp_path)
    shutil.rmtree(tmp_path / ".lockleaf")
    assert finder.current()["path"] == str(tmp_path)


def test_a_missing_project_folder_is_refused(tmp_path):
    with pytest.raises(Invalid, match="--project"):
        ProjectFinder(tmp_path / "typo")


@pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_server_follows_the_clients_roots(vault, shop, mode):
    roots = [shop]
    async with mcp_agent(vault.home, cwd=vault.folder, roots=roots, mode=mode) as agent:
        await agent.remember("The shop sells tea")
        roots[:] = [make_project(vault.folder, "blog")]
        if mode == "legacy":
            await agent.client.send_roots_list_changed()
        await agent.remember("The blog is static")
    assert vault.agent(project="shop").texts() == ["The shop sells tea"]
    assert vault.agent(project="blog").texts() == ["The blog is static"]


async def test_a_named_project_beats_the_roots(vault, shop):
    blog = make_project(vault.folder, "blog")
    async with mcp_agent(vault.home, "--project", blog, cwd=shop, roots=[shop]) as agent:
        await agent.remember("The blog is static")
    assert vault.agent(project="shop").texts() == []
    assert vault.agent(project="blog").texts() == ["The blog is static"]


def test_calls_go_on_without_the_roots_and_a_late_answer_counts(vault, raw_server):
    vault.agent(project="shop").remember("The shop sells tea")
    vault.agent(project="blog").remember("The blog is static")
    server = raw_server(capabilities={"roots": {}})
    question = server.receive()
    assert question["method"] == "roots/list"
    server.call(1, "recall")
    assert json.loads(server.text())["results"][0]["text"] == "The shop sells tea"

    server.send(id=question["id"], result={"roots": [{"uri": make_project(vault.folder, "blog").as_uri()}]})
    server.send(id=2, method="ping")
    server.receive()
    server.call(3, "recall")
    assert json.loads(server.text())["results"][0]["text"] == "The blog is static"


def test_a_root_may_be_a_bare_path(vault, raw_server):
    blog = make_project(vault.folder, "my %20 blög#1")
    server = raw_server(capabilities={"roots": {}})
    server.send(id=server.receive()["id"], result={"roots": [{"uri": str(blog), "name": "blog"}]})
    server.call(1, "remember", text="The blog is static")
    server.receive()
    assert vault.agent(project=blog).texts(location="project") == ["The blog is static"]


def test_a_bare_root_may_come_within_a_call():
    answer = {"roots": {"roots": [{"uri": "/work/my shop"}]}}
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "recall", "inputResponses": answer},
    }
    message = decode(json.dumps(call).encode())
    [root] = types.CallToolRequestParams.model_validate(message.params).input_responses["roots"].roots
    assert str(root.uri) == "file:///work/my%20shop"


def test_a_running_server_notices_a_new_remote(tmp_path, monkeypatch):
    monkeypatch.chdir(repository(tmp_path / "a", "https://example.org/acme/starter"))
    finder = ProjectFinder(None)
    git(tmp_path / "a", "remote", "set-url", "origin", "https://example.org/me/a")
    assert finder.current()["remote"] == "example.org/me/a"
