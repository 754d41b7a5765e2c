import json

from tests.support import wait_for
from vault.features.recall.communities import excerpt

MINUTES = "".join(f"Item {n} of the weekly meeting was put off until the room is free. " for n in range(220))


def test_ten_long_memories_fit_each_shown_by_its_answer(vault):
    agent = vault.agent()
    texts = [f'{MINUTES}\n"Shard {n}" fails over to Dublin.' for n in range(10)]
    agent.do("remember", items=[{"text": text, "metadata": {"shard": 1}} for text in texts])
    reply = agent.do("recall", query="where does a shard fail over?", modes=["keyword"])
    results = reply["results"]
    assert len(results) == 10 and all(each["text"].endswith("fails over to Dublin.") for each in results)
    assert all(each["shortened"] and each["metadata"] == {"shard": 1} for each in results)
    assert len(json.dumps(results, ensure_ascii=False, separators=(",", ":")).encode()) <= 8011
    assert any("Recall its id" in note for note in reply["notes"])
    assert agent.texts(id=results[0]["id"])[0] in texts
    assert len(agent.texts()) == 10
    assert sorted(agent.texts("shard", modes=["keyword"], budget_tokens=10**6)) == texts


def test_a_passage_is_found_by_meaning_and_short_memories_stay_whole(vault):
    agent = vault.agent()
    answer = "The customer database is backed up every night to cold storage, and restores are tried monthly."
    short = "Client records are kept for six years"
    agent.remember(f"{MINUTES[:6000]}. {answer} {answer.replace('customer', 'billing')} {MINUTES[:3000]}")
    agent.remember(short)
    query = "how do we protect client records from loss?"
    wait_for(lambda: not agent.do("recall", query=query)["degraded"])
    texts = agent.texts(query)
    assert short in texts and any(answer in text and len(text) < 1800 for text in texts)


def test_a_skill_is_shown_by_the_step_that_matches(vault):
    agent = vault.agent()
    steps = [
        *(f"Check dashboard {n} and wait until it is green again" * 3 for n in range(90)),
        "Flush varnish",
    ]
    agent.remember("Release the site", steps=steps)
    assert agent.texts("varnish")[0].endswith("Flush varnish")


def test_a_question_in_another_language_that_finds_nothing_names_the_model(vault):
    agent = vault.agent()
    agent.remember("The customer database is backed up every night")
    for query, is_told in {
        "¿Cuándo se hace la copia?": True,
        "Где ключи?": True,
        "who feeds cats?": False,
    }.items():
        reply = agent.do("recall", query=query)
        assert not reply["results"]
        assert ("lockleaf model use paraphrase-multilingual" in reply["notes"][0]) == is_told


def test_an_excerpt_never_splits_a_mask():
    text = "token=[REDACTED:github_token],again=[SEALED:aws_key],and_so_on"
    for length in range(1, len(text)):
        shown = excerpt(text, length)
        assert shown.count("[") == shown.count("]")
        assert text.startswith(shown.removesuffix("…"))


def test_a_long_memory_is_found_by_its_last_sentence_before_and_after_its_vector(vault):
    agent = vault.agent()
    agent.do("remember", items=[{"text": f"Deploy {number} went out on a Tuesday"} for number in range(60)])
    agent.do("recall", query="waits for the model")
    long = agent.remember("It often rains here in spring. " * 500 + "The zebra quota is 17 for each tenant.")
    for _ in range(2):
        [found] = agent.do("recall", query="zebra quota")["results"]
        assert (found["id"], "quota is 17" in found["text"]) == (long, True)
        wait_for(lambda: not vault.services.indexes.semantic.serving.waiting)
