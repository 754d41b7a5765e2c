"""The shop's last days: its code, rules, sessions and second project, and what waits in the inbox."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from app.demo.history import Scene
from app.demo.notes import CLAUDE, CODEX, CURSOR, GEMINI, made_up
from app.demo.reviews import RELEASE, VERDICTS
from app.demo.sample import MAIL_HOST, MAIL_KEY, REVIEWER, Sample
from app.demo.sessions import OTHER_PROJECT, Talk, record, talks, write_transcript
from app.demo.source import HOOKS, OLD_LABELS, parsed

_OTHER_NOTES = (
    "The app talks only to /v2 of the shop's API.",
    "Offline cart changes queue in SQLite, in app/cart/store.ts.",
    "Builds for the stores are signed in CI, never on a laptop.",
)


def recent_scenes(sample: Sample, now: datetime) -> Iterator[Scene]:
    def remember(agent: str, text: str, **more: object) -> str:
        return str(sample.do(agent, "remember", text=text, **more)["id"])

    def confirmed_rule(text: str, **more: object) -> None:
        sample.do(REVIEWER, "rules.confirm", ids=[remember(CLAUDE, text, **more)])

    def correct() -> None:
        remember(CODEX, "Orders over 60 EUR ship free.", about=["shipping"], supersedes=sample.ids["free"])

    code = [file.model_dump() for file in parsed(sample.folder)]
    yield 30, partial(sample.do, CLAUDE, "code.store", files=code)
    yield 29, partial(confirmed_rule, "Run `make check` before you say that a task is done.", always=True)
    yield 16, partial(confirmed_rule, "Never log a webhook's body: it holds addresses.", paths=[HOOKS])
    yield (
        19,
        lambda: sample.ids.update(free=remember(CURSOR, "Orders over 50 EUR ship free.", about=["shipping"])),
    )
    yield 18.5, partial(remember, GEMINI, f"Parcel labels are bought in {OLD_LABELS}.", about=["shipping"])
    yield 10, partial(remember, CURSOR, "The payment gateway's timeout is 30 seconds.", about=["checkout"])
    for days_ago, name, host in ((9, MAIL_KEY, MAIL_HOST), (6.5, "CARRIER_TOKEN", "api.carrier.example")):
        yield days_ago, partial(sample.do, REVIEWER, "secret.set", name=name, host=host, value=made_up(32))
    yield 1.4, partial(_start_other_project, sample)
    yield 0.5, partial(remember, CURSOR, "Write every migration with a way back.", always=True)
    yield 0.3, partial(remember, GEMINI, "Answer in British English.", always=True, location="global")
    yield 0.12, partial(_triage, sample)
    yield 0.06, correct
    yield 0.05, partial(remember, CODEX, "The payment gateway's timeout is 10 seconds.", about=["checkout"])
    transcripts = Path.home() / ".claude" / "projects"
    for talk in talks():
        yield talk.days_ago, partial(_play, sample, talk, transcripts, now - timedelta(days=talk.days_ago))
    yield 0.015, partial(sample.do, CODEX, "recall", query="webhooks", modes=["keyword"])
    yield 0.005, partial(sample.do, REVIEWER, "capture.on", folders={CLAUDE: [str(transcripts)]})


def _start_other_project(sample: Sample) -> None:
    (sample.folder.with_name(OTHER_PROJECT) / ".lockleaf").mkdir(parents=True)
    with closing(sample.in_project(OTHER_PROJECT)) as other:
        other.do(GEMINI, "remember", items=[{"text": text} for text in _OTHER_NOTES])


def _play(sample: Sample, talk: Talk, transcripts: Path, at: datetime) -> None:
    """What a client's hooks ask for during a session, and the session itself."""
    with closing(sample.in_project(talk.project or sample.folder.name)) as there:
        hook = partial(there.do, talk.client, "hook", client=talk.client, session=talk.id)
        hook(moment="start", budget_tokens=300)  # The whole shop would fit in the usual budget.
        hook(moment="prompt", prompt=talk.prompt)
        hook(moment="file", files=[str(there.folder / talk.changed)])
        if talk.client == CLAUDE:
            write_transcript(talk, transcripts / there.folder.name / f"{talk.id}.jsonl", there.folder, at)
        else:
            there.do(REVIEWER, "sessions.import", record=record(talk, there.folder, at))


def _triage(sample: Sample) -> None:
    for label, status, note in VERDICTS:
        found = sample.do(CLAUDE, "graph.find", graph_id=RELEASE, query={"label": label})["nodes"]
        ids = [node["id"] for node in found]
        sample.do(REVIEWER, "graph.triage", graph_id=RELEASE, ids=ids, status=status, note=note)
