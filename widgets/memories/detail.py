"""One memory in full, for a `DetailPane`."""

import re
from datetime import datetime

from textual.content import Content

from vault.model.approvals import SecretContent
from vault.model.views import Memory
from widgets.detail_pane import Part, rule
from widgets.fields import labelled
from widgets.markdown import markdown
from widgets.memories.facts import Match, facts
from widgets.memories.gist import headed
from widgets.text import block, line


def memory_parts(
    memory: Memory, now: datetime, secret: SecretContent | None, hint: str, match: Match | None
) -> list[Part]:
    """`hint` says how a secret is unmasked, or when it will be masked again."""
    source = secret or memory
    heading, text = headed(source.title, source.text)
    parts: list[Part] = [line(heading, "bold")] if heading else []
    if memory.sealed:
        # A secret's every character counts.
        parts += [block(source.text), line(f"◆ {hint}", "$secret")]
    else:
        words = "|".join(map(re.escape, match.words if match else ()))
        parts.append(markdown(text, words and rf"(?<!\w)(?:{words})(?!\w)"))
    for number, step in enumerate(memory.steps, 1):
        parts.append(Content.assemble("\n" if number == 1 else "", (f"{number}. ", "$muted"), line(step)))
    return [*parts, rule, lambda width: labelled(facts(memory, source, now, match))(width)]
