"""Prints Markdown tables, and keeps count of what fell short."""

from collections.abc import Sequence


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(title: str, columns: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


class Report:
    def __init__(self) -> None:
        self.failures: list[str] = []
        """Quality is the same on every machine, so a fall in it fails the run."""
        self.missed: list[str] = []
        """Times depend on the machine and its load, so these don't."""
        self.skipped: list[str] = []

    def target(self, what: str, measured: str, target: str, is_met: bool) -> None:
        row(what, measured, target, "met" if is_met else "**missed**")
        if not is_met:
            self.missed.append(f"{what}: {measured}; the target is {target}")

    def require(self, what: str, score: float, floor: float, source: str) -> None:
        if round(score, 3) < round(floor, 3):
            self.failures.append(f"{what} is {score:.3f}, below {source} ({floor:.3f})")

    def conclude(self) -> int:
        """Returns the exit status."""
        print()
        for label, lines in (("Skipped", self.skipped), ("Missed", self.missed), ("FAILED", self.failures)):
            for line in lines:
                print(f"{label}: {line}")
        return 1 if self.failures else 0
