"""Measures the detector: credentials sealed, ordinary text raised, and time.

    python -m bench.detection [LOCOMO.json] [--markdown FOLDER ...] [--show]

The notes are model-labelled. LoCoMo is by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang (2024), under
CC BY-NC 4.0, and is not part of this project.
"""

import argparse
import json
import statistics
import time
from collections import Counter
from pathlib import Path

from tests.vault.text.detection.cases import ORDINARY, is_covered, load
from vault.features.importing.screening import content_of
from vault.formats.markdown_notes import Document
from vault.governance.classification.scan_result import ScanResult
from vault.model.graph import Content
from vault.operations.importing import NoteEntry
from vault.text.detection import Detector

DRAWS = 20
MARKDOWN = ("*.md", "*.markdown", "METADATA")
LARGEST_TEXT = 64 * 1024
# Repeated to fill the largest text that a memory may hold. Each keeps some rule as busy as it can be.
AWKWARD = (
    "password is ",
    "token key login pin password a1b2 x9y8z ",
    "password. New value: ",
    "a_key=",
    "password=a ",
    'token="',
    "a@b.co ",
    "call 415 555 0100, ",
    "1 ",
    "://a:b",
    "curl mysql ",
    "-----BEGIN " + "PRIVATE KEY-----",
    "é密码 ",
    "[SEALED:x] ",
    "**a* _b [c](<b ",
    "# Password\nx1 y2\n",
    "password: a1 - ",
    "| password | a1b2c ",
    "clave a1b2 ",
)


def report_found(detector: Detector, name: str, kind: str, show: bool) -> None:
    notes = load(name, DRAWS)
    missed = [note for note in notes if not is_covered(detector, note, kind)]
    found = len(notes) - len(missed)
    print(f"{name}: {found} of {len(notes)} found whole ({found / len(notes):.1%})")
    if show:
        examples = {note.template: note.text for note in missed}
        for template, count in Counter(note.template for note in missed).items():
            print(f"    missed {count}: {examples[template]!r}")


def report_raised(detector: Detector, title: str, texts: list[str], show: bool) -> None:
    raised = [(text, hits) for text in texts if (hits := detector.scan(text))]
    sealed = sum(any(hit.kind == "credential" for hit in hits) for _, hits in raised)
    print(
        f"{title}: {len(raised)} of {len(texts)} raised ({len(raised) / len(texts):.2%}), "
        f"{sealed} as a credential ({sealed / len(texts):.2%})"
    )
    if show:
        for text, hits in raised:
            for hit in hits[:1]:
                lead = text[max(0, hit.start - 60) : hit.start]
                print(f"    {hit.rule}: {lead!r} {text[hit.start : hit.end][:60]!r}")


def imported_facts(detector: Detector, folders: list[Path]) -> list[tuple[str, Content]]:
    """Each distinct fact that an import of the Markdown and the packages' descriptions would store."""
    facts: dict[tuple[str | None, str], tuple[str, Content]] = {}
    for path in sorted(path for folder in folders for name in MARKDOWN for path in folder.rglob(name)):
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
        if path.name == "METADATA":
            headers, _, description = text.partition("\n\n")
            is_markdown = "text/markdown" in headers
            text = "\n" * (headers.count("\n") + 2) + description if is_markdown else ""
        for entry in Document(text, path.stem).entries({}):
            if isinstance(entry, NoteEntry):
                content = content_of(detector, entry)
                facts.setdefault((entry.title, entry.text), (f"{path}:{entry.line}", content))
    return list(facts.values())


def report_imported(detector: Detector, folders: list[Path], show: bool) -> None:
    """Whether a hit is wrong takes a reader, so `--show` lists them all."""
    facts = imported_facts(detector, folders)
    scans = [(place, content, ScanResult(detector, content, lambda _: False)) for place, content in facts]
    sealed = [scan for scan in scans if scan[2].has("credential")]
    sensitive = [scan for scan in scans if scan[2].values and not scan[2].has("credential")]
    print(f"imported Markdown: {len(facts)} facts, {len(sealed)} sealed, {len(sensitive)} sensitive")
    for place, content, found in (*sealed, *sensitive) if show else ():
        for value, hit in list(found.values.items())[:3]:
            lead = content.text.partition(value)[0][-60:] or content.title
            print(f"    {hit.rule}: {lead!r} {value[:60]!r} ({place})")


def seconds(detector: Detector, text: str) -> float:
    started = time.process_time()
    detector.scan(text)
    return time.process_time() - started


def report_time(detector: Detector, title: str, texts: list[str]) -> None:
    for text in texts:  # Patterns are compiled on first use.
        detector.scan(text)
    times = [seconds(detector, text) * 1e6 for text in texts]
    print(f"{title}: median {statistics.median(times):.0f} µs, mean {statistics.mean(times):.0f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure credential detection.")
    parser.add_argument("locomo", nargs="?", type=Path, help="LoCoMo's conversations, as JSON")
    parser.add_argument("--markdown", nargs="+", type=Path, metavar="FOLDER", help="measure its import")
    parser.add_argument("--show", action="store_true", help="list each miss and false alarm")
    arguments = parser.parse_args()
    for folder in arguments.markdown or ():
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    detector = Detector()
    if arguments.markdown:
        report_imported(detector, arguments.markdown, arguments.show)
        return

    ordinary = {name: [note.text for note in load(name, DRAWS)] for name in ORDINARY}
    if arguments.locomo:
        conversations = json.loads(arguments.locomo.read_text(encoding="utf-8-sig"))
        ordinary["LoCoMo"] = [turn["text"] for talk in conversations for turn in talk["turns"]]

    report_found(detector, "credentials", "credential", arguments.show)
    report_found(detector, "personal_data", "personal", arguments.show)
    for title, texts in ordinary.items():
        report_raised(detector, title, texts, arguments.show)
    for title, texts in ordinary.items():
        report_time(detector, title, texts)
    worst, unit = max((seconds(detector, unit * (LARGEST_TEXT // len(unit))), unit) for unit in AWKWARD)
    print(f"slowest 64 KiB text: {worst * 1000:.0f} ms ({unit!r} repeated)")


if __name__ == "__main__":
    main()
