"""`check`: inspects a frozen snapshot, so that agents go on writing, and repairs in short steps."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from vault.access.call import Call
from vault.access.services import Services
from vault.crypto.header_file import mend_header, read_header
from vault.crypto.keys import EverydayKey
from vault.errors import Damaged
from vault.features.audit.verifying import verify
from vault.maintenance.check import state
from vault.maintenance.check.files import header_problems
from vault.maintenance.check.indexes import IndexFaults, index_faults
from vault.maintenance.check.pages import page_problems, structure_problems
from vault.model.backup import CheckProblem, CheckReport, Part
from vault.model.caller import KEEPER
from vault.operations.audit import VerifyRequest
from vault.operations.backup import CheckRequest

_IDS_SHOWN = 10
_KEYS_A_STEP = 200
_LOCKED = "the vault is being locked, so the check was not finished"
_MOST_ROUNDS = 4
"""SQLite's indexes, nodes, their edges and their indexes each rest on the one before."""


@dataclass
class Survey:
    checked: list[Part] = field(default_factory=list)
    problems: list[CheckProblem] = field(default_factory=list)
    subjects: list[state.Subject] = field(default_factory=list)
    indexes: IndexFaults = field(default_factory=IndexFaults)

    def note(self, part: Part, problems: list[CheckProblem]) -> bool:
        """True if the part is sound."""
        self.checked.append(part)
        self.problems += problems
        return not problems

    def count(self, part: Part, message: str, count: int, ids: list[str] | None = None) -> None:
        self.note(
            part, [CheckProblem(part=part, message=message, count=count, ids=ids or [])] if count else []
        )


def check(key: EverydayKey, call: Call, request: CheckRequest) -> CheckReport:
    services = call.services
    mended: dict[str, CheckProblem] = {}
    with services.background.not_serving():
        survey = take_survey(services)
        for _ in range(_MOST_ROUNDS if request.repair else 0):
            if not (repairable := [problem for problem in survey.problems if problem.repairable]):
                break
            _repair(services, key, survey, {problem.part for problem in repairable})
            mended = {problem.message: problem for problem in repairable} | mended
            survey = take_survey(services)
    left = {problem.message for problem in survey.problems}
    repaired = [problem for message, problem in mended.items() if message not in left]
    if repaired:
        call.audit_later("repaired", None, parts=sorted({problem.part for problem in repaired}))
    parts = ", ".join(dict.fromkeys(problem.part for problem in survey.problems))
    services.background.report(
        "check", parts and f"found damage ({parts}); run `lockleaf check` for the remedy"
    )
    if not call.caller.is_reviewer:
        for problem in (*survey.problems, *repaired):
            problem.ids = []
    return CheckReport(ok=not left, checked=survey.checked, problems=survey.problems, repaired=repaired)


def take_survey(services: Services) -> Survey:
    """Checks every part of the vault, and changes nothing. Call it outside any transaction."""
    survey, pause = Survey(), partial(services.background.give_way, if_locking=_LOCKED)
    survey.note("header", header_problems(services.home))
    try:
        with services.db.frozen() as db:
            # Nothing that is read from a damaged file would mean anything.
            if not (
                survey.note("pages", page_problems(db)) and survey.note("database", structure_problems(db))
            ):
                return survey
            survey.subjects = state.disagreements(db, pause)
            survey.indexes = faults = index_faults(services, db, pause)
        # It gives way as a request does.
        with services.background.serving():
            broken = verify(Call(services, KEEPER), VerifyRequest()).broken
    except Damaged:
        message = "the database can't be read: it is damaged, cut short or replaced"
        survey.problems.append(CheckProblem(part="pages", message=message, repairable=False))
        return survey
    ids = [subject for _, subject in survey.subjects[:_IDS_SHOWN]]
    survey.count("state", "nodes, edges or records differ from the change log", len(survey.subjects), ids)
    survey.count("facets", "nodes have wrong entries in the look-up index", len(faults.facets))
    survey.count("keywords", "nodes have wrong entries in the full-text index", len(faults.keywords))
    survey.count("vectors", "nodes have a wrong vector, or none", len(faults.vectors))
    survey.count(
        "snapshot",
        "the vector index's file is damaged",
        int(services.indexes.semantic.has_damaged_snapshot()),
    )
    message = f"the chain breaks at entry {broken.seq}: {broken.problem}" if broken else ""
    survey.note("audit", [CheckProblem(part="audit", message=message, repairable=False)] if broken else [])
    return survey


def _repair(services: Services, key: EverydayKey, survey: Survey, parts: set[Part]) -> None:
    if "header" in parts:
        read_header(services.home).verified_public_keys(key)
        mend_header(services.home)
    if "snapshot" in parts:
        services.indexes.semantic.discard_snapshot()
    if "database" in parts:
        with services.db.transaction():
            services.db.execute("REINDEX")
            services.db.execute("INSERT INTO node_terms (node_terms) VALUES ('rebuild')")
            services.indexes.keywords.index_again([])
    for kind, subject in survey.subjects:
        # What makes no sense in the log either stays as it is, and the next survey reports it.
        with suppress(ValueError), services.db.transaction():
            state.rebuild(Call(services, KEEPER), kind, subject)
        services.background.give_way(if_locking=_LOCKED)
    if survey.subjects:
        with services.db.transaction():
            services.indexes.catalog.drop_vanished()
    _repair_indexes(services, survey.indexes)


def _repair_indexes(services: Services, faults: IndexFaults) -> None:
    keys = sorted(faults.facets | faults.keywords | faults.vectors)
    for start in range(0, len(keys), _KEYS_A_STEP):
        step = set(keys[start : start + _KEYS_A_STEP])
        with services.db.transaction():
            services.graph.nodes.rebuild_facets(sorted(step & faults.facets))
            services.indexes.keywords.index_again(sorted(step & faults.keywords))
            for key in step & faults.vectors:
                services.indexes.semantic.embed_again(key)
            services.db.scrub_on_commit()
        services.background.give_way(if_locking=_LOCKED)
