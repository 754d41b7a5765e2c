"""The same thing done on two machines before either has heard of the other."""

from tests.vault.maintenance.sync.test_convergence import state_of


def test_a_shared_value_set_on_both_has_one_current_version(replicas, pair):
    for replica, value in zip(pair, ("blue", "green"), strict=True):
        replica.coder.do("context.set", key="colour", value=value)
    replicas.settle()
    current = pair[0].coder.do("context.get", key="colour")["value"]
    for replica in pair:
        assert replica.coder.do("context.get", key="colour")["value"] == current
        assert [entry["value"] for entry in replica.coder.do("context.list")["entries"]] == [current]
        assert len(replica.coder.do("context.history", key="colour")["history"]) == 2


def test_a_skills_outcomes_add_up(replicas, pair):
    skill = pair[0].coder.remember("Rotate the logs", steps=["Stop", "Move"])
    replicas.settle()
    for replica, outcome in zip(pair * 2, ("success", "success", "failure", "success"), strict=True):
        replica.coder.do("remember", id=skill, outcome=outcome)
    replicas.settle()
    for replica in pair:
        merged = state_of(replica)[0][skill]
        assert (len(merged["successes"]), len(merged["failures"])) == (3, 1)


def test_both_corrections_of_one_memory_stand(replicas, pair):
    old = pair[0].coder.remember("The port is 80")
    replicas.settle()
    for replica, port in zip(pair, (81, 82), strict=True):
        replica.coder.remember(f"The port is {port}", supersedes=old)
    replicas.settle()
    assert pair[0].texts() == pair[1].texts() == ["The port is 81", "The port is 82"]


def test_two_memories_each_corrected_by_the_other_leave_one(replicas, pair):
    texts = ["The port is 80", "The port is 81"]
    ids = [pair[0].coder.remember(text) for text in texts]
    replicas.settle()
    for replica, text, other in zip(pair, texts, ids[::-1], strict=True):
        replica.coder.remember(text, supersedes=other)
    replicas.settle()
    assert len(pair[0].texts()) == 1
    assert pair[0].texts() == pair[1].texts()


def test_entities_and_code_stored_on_both_are_stored_once(replicas, pair):
    calls = {"source": "main", "relation": "calls", "path": "app.py", "symbol": "run"}
    for replica, seen in zip(pair, ("Is fast", "Is old"), strict=True):
        entity = {"name": "api", "entityType": "service", "observations": ["Is ours", seen]}
        replica.coder.do("entities.create", entities=[entity])
        replica.coder.do(
            "code.store", files=[{"path": "app.py", "symbols": ["main", "run"], "edges": [calls]}]
        )
    edges = state_of(pair[0])[1]
    replicas.settle()
    assert state_of(pair[0]) == state_of(pair[1])
    assert len(state_of(pair[0])[1]) == len(edges) + 1
    assert pair[0].coder.do("entities.read") == pair[1].coder.do("entities.read")


def test_a_variable_imported_on_both_is_replaced_on_both(replicas, pair):
    def load(replica, day, **options):
        entry = {"line": 1, "variable": "DB_PASSWORD", "value": f"made up {day}", "file_name": ".env"}
        entries = [entry | {"modified_at": f"2026-01-0{day}T00:00:00Z"}]
        return replica.coder.do("import", source=".env", entries=entries, **options)

    for replica in pair:
        load(replica, 1)
    replicas.settle()
    assert len(pair[0].texts()) == 2
    load(pair[0], 2, replace=True)
    replicas.settle()
    assert len(pair[0].texts()) == len(pair[1].texts()) == 1


def test_a_remote_joins_projects_at_other_paths_and_no_remote_keeps_them_apart(replicas, pair, tmp_path):
    def agent(replica, name, remote):
        git = tmp_path / name / ".git"
        git.mkdir(parents=True)
        (git / "HEAD").write_text("ref: refs/heads/main\n")
        (git / "config").write_text(f'[remote "origin"]\nurl = {remote}\n' if remote else "")
        return replica.agent(project=git.parent)

    agent(pair[0], "a/web", "git@example.com:acme/web.git").remember("Cloned")
    agent(pair[0], "a/notes", None).remember("Local")
    replicas.settle()
    assert agent(pair[1], "b/site", "https://example.com/acme/web").texts() == ["Cloned"]
    assert agent(pair[1], "b/notes", None).texts() == []


def test_a_model_folder_that_a_machine_lacks_leaves_recall_working_there(replicas, pair, tmp_path):
    pair[0].coder.remember("Quokkas guard the cluster")
    pair[0].reviewer().do("policy.set", text=f"retrieval: {{model: {tmp_path / 'absent'}}}")
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    assert pair[1].services.policy == pair[0].services.policy
    assert pair[1].coder.texts("quokkas") == ["Quokkas guard the cluster"]


def test_a_status_set_on_one_outlasts_a_report_imported_on_the_other(replicas, pair):
    def report(replica, line):
        finding = {"type": "finding", "label": "Weak hash", "file": "a.py", "line": line}
        replica.coder.do("graph.import_results", graph_id="g", results=[{"line": 1, "finding": finding}])

    pair[0].coder.do("graph.create", graph_id="g")
    report(pair[0], 3)
    replicas.settle()
    [found] = pair[0].coder.do("graph.find", graph_id="g", query={"type": "finding"})["nodes"]
    pair[0].coder.do("graph.triage", graph_id="g", ids=[found["id"]], status="accepted", note="A cache key")
    pair[1].clock.advance(minutes=1)
    report(pair[1], 9)
    replicas.settle()
    for replica in pair:
        [found] = replica.coder.do("graph.find", graph_id="g", query={"status": "accepted"})["nodes"]
        assert (found["metadata"]["line"], found["metadata"]["triage_note"]) == (9, "A cache key")


def test_the_later_of_two_statuses_stands_although_the_earlier_was_reported_again(replicas, pair):
    finding = {"type": "finding", "label": "Weak hash", "file": "a.py", "line": 3}
    pair[0].coder.do("graph.create", graph_id="g")
    ids = [pair[0].coder.do("graph.add", graph_id="g", nodes=[finding])["nodes"][0]["id"]]
    pair[0].coder.do("graph.triage", graph_id="g", ids=ids, status="accepted")
    replicas.settle()
    pair[0].clock.advance(minutes=1)
    pair[0].coder.do("graph.triage", graph_id="g", ids=ids, status="false_positive")
    pair[1].clock.advance(minutes=2)
    pair[1].coder.do(
        "graph.import_results", graph_id="g", results=[{"line": 1, "finding": finding | {"line": 9}}]
    )
    replicas.settle()
    for replica in pair:
        assert replica.coder.do("graph.stats", graph_id="g")["findings_by_status"] == {"false_positive": 1}
