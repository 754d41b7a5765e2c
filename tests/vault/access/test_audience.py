from itertools import takewhile

import pytest

from app.admin import control
from tests.credentials import github_token
from vault.errors import ApprovalPending
from vault.model.events import Event, EventType


def heard(vault, *streams):
    last = vault.agent().remember("The last event", location="global")
    return [list(takewhile(lambda event: event.memory != last, stream)) for stream in streams]


def test_an_agent_hears_nothing_of_what_it_may_not_read(vault):
    vault.set_policy("agents: {narrow: {allowed_tiers: [semantic]}}")
    streams = vault.agent("narrow").events(), vault.reviewer().events()
    plain = vault.agent().remember("Deploys go out on Monday")
    episode = vault.agent().remember("The deploy broke", tier="episodic")
    elsewhere = vault.agent(project="blog").remember("Deploys are manual")
    vault.agent().texts("deploy")
    vault.agent().do("forget", id=plain)
    narrow, reviewer = heard(vault, *streams)
    assert {event.memory for event in narrow} - {None} == {plain}
    assert narrow[-1].type is EventType.FACT_CHANGED
    assert {episode, elsewhere} <= {event.memory for event in reviewer}


def test_the_use_of_a_global_secret_is_heard_only_in_the_project_that_asks(vault):
    asker = vault.agent(project="blog")
    secret = asker.remember(f"Push with {github_token()}", location="global")
    streams = vault.agent().events(), vault.agent(project="blog").events()
    with pytest.raises(ApprovalPending):
        asker.do("reveal", id=secret, reason="to push", wait_seconds=0)
    vault.reviewer().approve_next()
    asker.do("reveal", id=secret, reason="to push")
    shop, blog = ([e.type for e in events if e.memory] for events in heard(vault, *streams))
    assert (shop, blog) == ([], ["APPROVAL_REQUESTED", "APPROVAL_GRANTED"])


def test_a_subscriber_that_never_reads_holds_up_nothing_and_is_told_what_it_missed(vault):
    late, _never = vault.agent().events(), vault.agent().events()
    for _ in range(20_000):
        vault.services.events.publish(Event(type=EventType.GC_RUN, at=vault.clock(), details={"nodes": 1}))
    (events,) = heard(vault, late)
    assert EventType.EVENTS_DROPPED in {event.type for event in events}
    assert not any(event.details for event in events)
    control.lock(vault.home)
    assert not vault.home.socket.exists()
