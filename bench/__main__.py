"""`make bench`: measures Lockleaf, beside a peer where there is one. See docs/reference/benchmarks.md."""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from bench import (
    app,
    bulk,
    changes,
    contention,
    locomo,
    long_transcript,
    peer,
    prompts,
    quality,
    sessions,
    speed,
    start,
)
from bench.report import Report

# Each of these is a program of its own too: `python -m bench.NAME`.
_PROGRAMS = ("detection", "findings", "traverse", "ingest", "calls")
_SECTIONS = (
    "quality",
    "changes",
    "sessions",
    "prompts",
    "transcript",
    "speed",
    "start",
    "bulk",
    "contention",
    "app",
    *_PROGRAMS,
)


def _sections(text: str) -> list[str]:
    names = text.lower().replace(",", " ").split()
    if unknown := [name for name in names if name not in _SECTIONS]:
        raise argparse.ArgumentTypeError(f"there is no section {unknown[0]}; use {', '.join(_SECTIONS)}")
    return names


def _sizes(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    if not all(word.isdecimal() and int(word) >= 1000 for word in words):
        raise argparse.ArgumentTypeError("give numbers from 1000 up, as in 10000,100000")
    return [int(word) for word in words]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="LoCoMo as JSON")
    parser.add_argument("--sessions", type=Path, metavar="DIR", help="SWE-ContextBench Lite")
    parser.add_argument("--only", type=_sections, metavar="NAME,...", help=f"of {', '.join(_SECTIONS)}")
    parser.add_argument("--sizes", type=_sizes, metavar="N,...", help="the vaults that `speed` measures")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep filled vaults here, and reuse them")
    return parser.parse_args()


def main() -> int:
    arguments = _arguments()
    conversations = locomo.load(arguments.locomo) if arguments.locomo else []
    report = Report()
    with ExitStack() as stack:
        the_peer = cache(lambda: stack.enter_context(peer.installed()))
        for name in arguments.only or _SECTIONS:
            print(f"\n## {name} ({os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f})", flush=True)
            if name in ("quality", "detection") and not conversations:
                report.skipped.append(f"LoCoMo in {name}; name the data with LOCOMO=FILE")
            if name == "quality":
                quality.measure(report, the_peer(), conversations)
            elif name == "changes":
                changes.measure(report)
            elif name == "prompts":
                prompts.measure(report, arguments.sessions)
            elif name == "sessions" and arguments.sessions:
                sessions.measure(report, arguments.sessions)
            elif name == "sessions":
                report.skipped.append("past sessions; name the data with SESSIONS=DIR")
            elif name == "transcript":
                long_transcript.measure(report)
            elif name == "speed":
                for size in arguments.sizes or speed.SIZES:
                    speed.measure(report, the_peer(), size, arguments.keep)
            elif name == "contention":
                contention.measure(report, arguments.keep)
            elif name == "bulk":
                bulk.measure(report, the_peer())
            elif name == "start":
                start.measure(report, the_peer(), arguments.keep)
            elif name == "app":
                app.measure(report, arguments.keep)
            else:
                extra = [str(arguments.locomo)] if name == "detection" and conversations else []
                if subprocess.run([sys.executable, "-m", f"bench.{name}", *extra], check=False).returncode:
                    report.failures.append(f"the section {name} did not finish")
    if conversations:
        print(f"\n{locomo.CREDIT}")
    return report.conclude()


if __name__ == "__main__":
    sys.exit(main())
