"""A garbage collection's report: the last one, or a preview of the next."""

from datetime import datetime

from textual.content import Content

from vault.model.display import counted
from vault.operations.gc import GcReport, LastCollection
from widgets.text import line
from widgets.times import relative

_LABEL_WIDTH = 14


def report_lines(report: GcReport) -> list[Content]:
    expired = ", ".join(report.expiry_words())
    summed_up = f"{report.reflections:,}, from {counted(report.consolidated, 'episode')}"
    freed = "yes" if report.dry_run else f"yes, freeing {report.freed_bytes / 2**20:,.1f} MB"
    facts = {
        "Expiry": expired or "nothing due",
        "Merged": counted(report.merged, "duplicate"),
        "Reflections": summed_up,
        "Stale": f"{report.stale:,}, of which {report.decayed:,} lowered in rank",
        "Compacted": freed if report.compacted else "not needed",
    }
    return [Content.styled(name.ljust(_LABEL_WIDTH), "$muted") + line(fact) for name, fact in facts.items()]


def schedule(last: LastCollection, now: datetime) -> Content:
    return Content(f"next collection {relative(last.next_at, now) if last.next_at > now else 'is due'}")


def collection_page(last: LastCollection, preview: GcReport | None, now: datetime) -> Content:
    lines = [Content.styled("The last collection", "bold $primary")]
    if report := last.report:
        lines[0] += Content.styled(
            f"  {relative(report.at, now)}, {'on schedule' if report.automatic else 'on request'}", "$muted"
        )
        lines += report_lines(report)
    else:
        lines.append(Content("There has been none yet."))
    lines += [Content(), Content.styled("What a collection would do", "bold $primary")]
    if preview:
        lines[-1] += Content.styled(f"  previewed {relative(preview.at, now)}", "$muted")
        lines += report_lines(preview)
    else:
        lines.append(Content("Press p for a preview, which changes nothing, or c to collect now."))
    if report and report.merges:
        lines += [Content(), Content.styled("Merged by the last collection", "bold $primary")]
        lines += [line(f"{merge.id} into {merge.into}") for merge in report.merges[:50]]
    return Content("\n").join(lines)
