from tests.credentials import github_token


def test_titles_are_looked_up_at_reading_and_add_nothing_to_the_log(vault):
    agent, person, token = vault.agent(), vault.reviewer(), github_token()
    secret = agent.remember(f"Push with {token}", title="Deploy token", level="secret")
    agent.remember("The merger is in May", level="sensitive")
    log = vault.sql("SELECT * FROM audit")
    reply = person.do("audit", titled=True)
    assert reply["titles"] == {secret: "Deploy token"}
    assert token not in str(reply)
    assert vault.sql("SELECT * FROM audit") == log
    assert "Deploy token" not in str(log)
    assert "titles" not in person.do("audit")
    person.do("purge", ids=[secret])
    assert "titles" not in person.do("audit", titled=True)
