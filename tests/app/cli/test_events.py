import json
import signal

from tests.app.cli.processes import started


def test_events_come_a_line_each_until_the_vault_is_locked(vault):
    with started(vault, "events", "--json", "--type", "fact_retrieved") as follower:
        follower.stderr.readline()
        memory = vault.agent().remember("Staging listens on port 8443")
        vault.agent("reader").texts("staging")
        event = json.loads(follower.stdout.readline())
        assert (event["type"], event["memory"], event["agent"]) == ("FACT_RETRIEVED", memory, "reader")
        vault.stop()
        assert (follower.wait(30), follower.stdout.read()) == (0, "")
        assert "locked" in follower.stderr.read()


def test_ctrl_c_and_a_closed_pipe_end_it_quietly(vault):
    for end in (lambda process: process.send_signal(signal.SIGINT), lambda process: process.stdout.close()):
        with started(vault, "events") as follower:
            follower.stderr.readline()
            end(follower)
            assert (follower.wait(30), follower.stderr.read()) == (0, "")


def test_an_unknown_type_lists_the_real_ones(cli):
    assert "GC_RUN" in cli.error("events", "--type", "stored", status=2)["message"]
