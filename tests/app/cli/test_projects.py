import shutil

from tests.repositories import clone, repository


def test_projects_are_named_by_id_name_or_folder(vault, cli, tmp_path):
    def projects(*arguments):
        return cli.json("projects", *arguments, *cli.as_reviewer)

    work = repository(tmp_path / "work" / "app", "git@example.org:acme/app.git")
    oss = repository(tmp_path / "oss" / "app")
    for folder in (work, oss):
        cli.json("remember", f"From {folder.parent.name}", "--project", folder)
    listed = {project["folders"][0]: project for project in projects("list")}
    assert listed[str(work)].keys() == {"id", "name", "remotes", "folders", "links"}
    assert listed[str(work)]["remotes"] == ["example.org/acme/app"]
    refusal = cli.error("projects", "link", ".", "app", *cli.as_reviewer)["message"]
    assert listed[str(work)]["id"] in refusal
    assert listed[str(oss)]["id"] in refusal

    assert projects("rename", work, "billing")["name"] == "billing"
    assert projects("link", ".", "billing")["links"] == [listed[str(work)]["id"]]
    assert "billing/default" in cli("recall").out
    assert "billing" in cli("projects", "list", *cli.as_reviewer).out
    assert projects("unlink", "shop", listed[str(work)]["id"])["links"] == []
    shutil.rmtree(oss)
    assert projects("merge", oss, "shop")["name"] == "shop"
    assert [hit["text"] for hit in cli.json("recall")["results"]] == ["From oss"]
    assert projects("detach", clone(work, tmp_path / "copy"))["folders"] == [str(tmp_path / "copy")]
    (work / "sub").mkdir()
    said = cli("projects", "detach", work / "sub" / ".." / "sub", *cli.as_reviewer).out
    assert said.startswith(f"{work / 'sub'} has its own project")


def test_mistakes_name_their_remedy(vault, cli, tmp_path):
    for arguments, remedy in [
        (["rename", "nobody", "x"], "lockleaf projects list"),
        (["rename", "x" * 300, "x"], "lockleaf projects list"),
        (["rename", "shop", "a/b"], 'no "/"'),
        (["detach", tmp_path / "missing"], "not a folder"),
        (["link", "shop", "."], "two different"),
    ]:
        assert remedy in cli.error("projects", *arguments, *cli.as_reviewer)["message"]
    assert "--passphrase-file" in cli("projects", "list").err
