"""A briefing as text. A stored value never starts a line of its own, so it can't pass for one of ours."""

from collections.abc import Iterable, Iterator

from vault.model.display import printable
from vault.operations.briefing import Briefing, Fact, Stated, Term
from vault.operations.rules import Rule
from vault.operations.sessions import LastSession

_Section = tuple[str, Iterable[str]]


def briefing_text(briefing: Briefing) -> str:
    since = f"{briefing.last_visit:%Y-%m-%d %H:%M} UTC" if briefing.last_visit else "the last visit"
    forgotten = [f"{briefing.forgotten:,} forgotten"] if briefing.forgotten else []
    changed = {fact.id for fact in briefing.changed}
    sections: list[_Section] = [
        *_rule_sections(briefing.rules),
        ("Last session", _session_lines(briefing.last_session) if briefing.last_session else []),
        ("Blockers", map(fact_text, briefing.blockers)),
        *(
            (
                f"Entity {entity.name} "
                f"({entity.location}/{entity.context}{', overgrown' * entity.overgrown})",
                [*map(fact_text, entity.facts)] or ["no facts yet"],
            )
            for entity in briefing.current
        ),
        ("Do not rely on", map(fact_text, briefing.stale)),
        ("Preferences", (_marked(stated.text, stated) for stated in briefing.preferences)),
        ("Glossary", (_marked(f"{term.term}: {term.definition}", term) for term in briefing.glossary)),
        ("Expires soon", map(fact_text, briefing.expiring)),
        (f"Changed since {since}", [*map(fact_text, briefing.changed), *forgotten]),
        ("Recent", (fact_text(fact) for fact in briefing.recent if fact.id not in changed)),
    ]
    lines = [*briefing.warnings, *_heading(briefing), *_listed(sections)]
    if briefing.left_out:
        counts = ", ".join(f"{count:,} {name}" for name, count in briefing.left_out.items())
        lines += ["", f"Left out: {counts}. Use recall, or a larger budget."]
    return "\n".join(printable(line, one_line=True) for line in lines)


def rules_text(rules: list[Rule]) -> str:
    return "\n".join(printable(line, one_line=True) for line in _listed(_rule_sections(rules))).strip()


def _rule_sections(rules: list[Rule]) -> list[_Section]:
    return [
        ("Rules", (_rule_text(rule) for rule in rules if not rule.paths)),
        ("Rules for some files", (_rule_text(rule) for rule in rules if rule.paths)),
    ]


def _listed(sections: list[_Section]) -> Iterator[str]:
    for title, entries in sections:
        if listed := [f"- {entry}" for entry in entries]:
            yield from ["", f"{title}:", *listed]


def fact_text(fact: Fact) -> str:
    marks = [
        fact.contradicted and f"CONTRADICTED by git: {fact.contradicted}",
        worktree_marks(fact),
        fact.newer and f"newer: {fact.newer}",
        fact.transient and f"transient: {fact.transient}",
        fact.sealed and "sealed",
        fact.expires_at and f"expires {fact.expires_at:%Y-%m-%d %H:%M} UTC",
        fact.about and f"about {', '.join(fact.about)}",
        fact.by and f"by {fact.by}",
        fact.location and f"{fact.location}/{fact.context}",
        fact.id,
    ]
    notes = "; ".join(mark for mark in marks if isinstance(mark, str) and mark)
    return f"{fact.text}{'...' * fact.shortened} [{notes}]"


def worktree_marks(entry: Fact | Rule | Stated | Term) -> str:
    marks = [entry.stale and f"STALE: {entry.stale}", entry.branch and f"from unmerged branch {entry.branch}"]
    return "; ".join(filter(None, marks))


def _session_lines(session: LastSession) -> list[str]:
    branch = f" on {session.branch}" if session.branch else ""
    lines = [
        f"{session.client}{branch}, {session.at:%Y-%m-%d %H:%M} UTC [recall id {session.id} reads it]",
        session.request and f"asked: {session.request}",
        session.latest_request and f"last asked: {session.latest_request}",
        session.outcome and f"ended with: {session.outcome}",
        session.files and f"changed: {', '.join(session.files)}",
    ]
    return [line for line in lines if isinstance(line, str) and line]


def _marked(text: str, entry: Stated | Term) -> str:
    return f"{text} [{'; '.join(filter(None, [worktree_marks(entry), entry.id]))}]"


def _rule_text(rule: Rule) -> str:
    globs = ", ".join(rule.paths)
    # An imported rule begins with its globs.
    files, text = (f"In {globs}: ", rule.text.removeprefix(f"[{globs}] ")) if globs else ("", rule.text)
    until = f"expires {rule.expires_at:%Y-%m-%d %H:%M} UTC; " if rule.expires_at else ""
    marks = f"{said}; " if (said := worktree_marks(rule)) else ""
    return f"{files}{text} [{marks}{'sealed; ' * rule.sealed}{until}{rule.location}; {rule.id}]"


def _heading(briefing: Briefing) -> list[str]:
    store, git = briefing.store, briefing.git
    contexts = f" (contexts: {', '.join(store.contexts)})" if store.contexts else ""
    lines = [f"Lockleaf store: {f'project {store.project}' if store.project else 'global'}{contexts}"]
    if git:
        place = f"at {git.head[:12]}" if git.head else "with no commits"
        lines.append(f"Live git: {f'branch {git.branch}' if git.branch else 'detached head'} {place}")
    return lines
