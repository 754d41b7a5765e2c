"""Checking the set-up."""

from dataclasses import asdict

from app.cli import layout
from app.cli.options import command
from app.cli.session import Session


@command(example="lockleaf doctor\nlockleaf doctor --json")
def doctor(session: Session) -> None:
    """Check the set-up, and say how to mend it.

    It changes nothing, and works with a locked vault or none. The exit status is 1 if it finds a problem;
    a warning leaves it at 0.
    """
    from app.doctor.examination import Examination

    results = list(Examination(session.home, lambda: session.identity).results())
    lines = []
    for name, result in results:
        lines.append(f"{result.status:<9}{name:<12}{layout.one_line(result.detail)}")
        if result.remedy:
            lines.append(f"{'':<21}{layout.one_line(result.remedy)}")
    is_sound = all(result.status != "problem" for _, result in results)
    checks = [{"name": name, **asdict(result)} for name, result in results]
    session.print({"ok": is_sound, "checks": checks}, "\n".join(lines))
    if not is_sound:
        session.fail()
