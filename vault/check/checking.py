"""Looks at a frozen picture of the vault, so that agents go on writing, and repairs in short steps."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from vault.call import KEEPER, Call
from vault.check import state
from vault.check.files import header_problems
from vault.check.indexes import IndexFaults, index_faults, rebuild_facets
from vault.check.pages import page_problems, structure_problems
from vault.crypto.header_file import mend_header, read_header
from vault.engine import Engine
from vault.errors import Damaged, Unavailable
from vault.governance.audit.verifying import verify
from vault.model.backup import CheckReport, Part, Problem
from vault.operations.audit import VerifyRequest
from vault.operations.backup import CheckRequest

_IDS_SHOWN = 10
_KEYS_A_STEP = 200
_MOST_ROUNDS = 4
"""SQLite's indexes, nodes, their edges and their indexes each rest on the one before."""


@dataclass
class _Survey:
    checked: list[Part] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    subjects: list[state.Subject] = field(default_factory=list)
    indexes: IndexFaults = field(default_factory=IndexFaults)

    def note(self, part: Part, problems: list[Problem]) -> bool:
        """True if the part is sound."""
        self.checked.append(part)
        self.problems += problems
        return not problems

    def count(self, part: Part, message: str, count: int, ids: list[str] | None = None) -> None:
        self.note(part, [Problem(part=part, message=message, count=count, ids=ids or [])] if count else [])


def problems_in(engine: Engine) -> list[Problem]:
    """Everything that `check` would report. Outside any transaction."""
    return _survey(engine).problems


def check(call: Call, request: CheckRequest) -> CheckReport:
    engine = call.engine
    mended: dict[str, Problem] = {}
    with engine.background.not_serving():
        survey = _survey(engine)
        for _ in range(_MOST_ROUNDS if request.repair else 0):
            if not (repairable := [problem for problem in survey.problems if problem.repairable]):
                break
            _repair(engine, survey, {problem.part for problem in repairable})
            mended = {problem.message: problem for problem in repairable} | mended
            survey = _survey(engine)
    left = {problem.message for problem in survey.problems}
    repaired = [problem for message, problem in mended.items() if message not in left]
    if repaired:
        call.audit_later("repaired", None, parts=sorted({problem.part for problem in repaired}))
    if survey.problems:
        parts = ", ".join(dict.fromkeys(problem.part for problem in survey.problems))
        engine.background.problems["check"] = f"found damage ({parts}); run `lockleaf check` for the remedy"
    else:
        engine.background.problems.pop("check", None)
    if not call.caller.is_reviewer:
        for problem in (*survey.problems, *repaired):
            problem.ids = []
    return CheckReport(ok=not left, checked=survey.checked, problems=survey.problems, repaired=repaired)


def _survey(engine: Engine) -> _Survey:
    survey, pause = _Survey(), partial(_pause, engine)
    survey.note("header", header_problems(engine.home))
    try:
        with engine.db.frozen() as db:
            # Nothing that is read from a damaged file would mean anything.
            if not (
                survey.note("pages", page_problems(db)) and survey.note("database", structure_problems(db))
            ):
                return survey
            survey.subjects = state.disagreements(db, pause)
            survey.indexes = faults = index_faults(engine, db, pause)
        # It gives way as a request does.
        with engine.background.serving():
            broken = verify(Call(engine, KEEPER), VerifyRequest()).broken
    except Damaged:
        message = "the database can't be read: it is damaged, cut short or replaced"
        survey.problems.append(Problem(part="pages", message=message, repairable=False))
        return survey
    ids = [subject for _, subject in survey.subjects[:_IDS_SHOWN]]
    survey.count("state", "nodes, edges or records differ from the change log", len(survey.subjects), ids)
    survey.count("facets", "nodes have wrong entries in the look-up index", len(faults.facets))
    survey.count("keywords", "nodes have wrong entries in the full-text index", len(faults.keywords))
    survey.count("vectors", "nodes have a wrong vector, or none", len(faults.vectors))
    survey.count(
        "snapshot", "the vector index's file is damaged", int(engine.semantic.has_damaged_snapshot())
    )
    message = f"the chain breaks at entry {broken.seq}: {broken.problem}" if broken else ""
    survey.note("audit", [Problem(part="audit", message=message, repairable=False)] if broken else [])
    return survey


def _pause(engine: Engine) -> None:
    if engine.background.stopping.is_set():
        raise Unavailable("the vault is being locked, so the check was not finished")
    engine.background.give_way()


def _repair(engine: Engine, survey: _Survey, parts: set[Part]) -> None:
    if "header" in parts:
        read_header(engine.home).verified_public_keys(engine.key)
        mend_header(engine.home)
    if "snapshot" in parts:
        engine.semantic.discard_snapshot()
    if "database" in parts:
        with engine.db.transaction():
            engine.db.execute("REINDEX")
            engine.db.execute("INSERT INTO node_terms (node_terms) VALUES ('rebuild')")
            engine.keywords.index_again([])
    for kind, subject in survey.subjects:
        # What makes no sense in the log either stays as it is, and the next survey reports it.
        with suppress(ValueError), engine.db.transaction():
            state.rebuild(Call(engine, KEEPER), kind, subject)
        _pause(engine)
    if survey.subjects:
        with engine.db.transaction():
            engine.catalog.drop_vanished()
    _repair_indexes(engine, survey.indexes)


def _repair_indexes(engine: Engine, faults: IndexFaults) -> None:
    keys = sorted(faults.facets | faults.keywords | faults.vectors)
    for start in range(0, len(keys), _KEYS_A_STEP):
        step = set(keys[start : start + _KEYS_A_STEP])
        with engine.db.transaction():
            rebuild_facets(engine, sorted(step & faults.facets))
            engine.keywords.index_again(sorted(step & faults.keywords))
            for key in step & faults.vectors:
                engine.semantic.embed_again(key)
            engine.db.scrub_on_commit()
        _pause(engine)
