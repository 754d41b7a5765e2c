from tests.credentials import github_token


def test_level_and_writer_are_filtered_before_the_cut(vault):
    coder, writer = vault.agent("coder"), vault.agent("writer")
    secret = writer.remember(f"The deploy token is {github_token()}")
    sensitive = coder.remember("The deploy budget is small", level="sensitive")
    shared = coder.remember("We deploy on Fridays")
    writer.remember("We deploy on Fridays")
    vault.clock.advance(minutes=1)
    coder.do("remember", items=[{"text": f"deploy {number}"} for number in range(20)])

    def found(**filters):
        return {each["id"] for each in vault.reviewer().do("recall", limit=2, **filters)["results"]}

    for query in (None, "deploy"):
        assert found(query=query, level="secret") == {secret}
        assert found(query=query, level="Sensitive") == {sensitive}
        assert found(query=query, by="WRITER") == {secret, shared}
        assert found(query=query, by="writer", level="normal") == {shared}
    assert vault.agent("other", "blog").do("recall", by="writer")["results"] == []
