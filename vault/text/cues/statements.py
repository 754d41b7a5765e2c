"""What the readers of preferences and definitions share. They run on every write, so cues come first."""

import re
from dataclasses import dataclass
from hashlib import sha256

from vault.model.graph import Content

LONGEST = 400
_MOST_READ = 16_000
_CODE_BLOCK = re.compile(r"```.*?(?:```|$)", re.DOTALL)
_BREAK = re.compile(r"(?<=[.!?;])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+|\n")
_BULLET = re.compile(r"^(?:[-*\u2022>]|\d{1,3}[.)])\s+")
_WORD = re.compile(r"\w+[+#]*")
_ARTICLES = {"a", "an", "the"}


@dataclass(frozen=True)
class Statement:
    same_as: str
    """Equal for statements that say the same."""
    fields: dict[str, str | None]


def sentences(text: str) -> list[str]:
    prose = _CODE_BLOCK.sub("\n", text[:_MOST_READ]).replace("**", "").replace("\u2019", "'")
    parts = (_BULLET.sub("", " ".join(part.split())) for part in _BREAK.split(prose))
    return [part for part in parts if part]


def claims(text: str) -> list[str]:
    """Its sentences without their stops, less questions and what is too long to be one."""
    return [part.rstrip(".!; ") for part in sentences(text) if len(part) <= LONGEST and part[-1] != "?"]


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def fingerprint(*parts: str | None) -> str:
    plain = [[word for word in words(part or "") if word not in _ARTICLES] for part in parts]
    return sha256(repr(plain).encode()).hexdigest()[:16]


def is_tagged(content: Content, tags: set[str]) -> bool:
    return any(tag.casefold() in tags for tag in content.tags)
