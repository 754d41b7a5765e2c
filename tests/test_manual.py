"""The manual's links lead somewhere, and its lists and examples keep up with the product."""

import re
import shlex
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from app.mcp.tools import SET_NAMES
from tests.test_docs import COMMANDS, ROOT
from vault.errors import VaultError
from vault.model.events import EventType
from vault.model.policy import Policy

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    """Each relative link or picture, as its file and its anchor."""
    for token in tokens(page):
        for child in token.children or []:
            target = child.attrs.get("href") or child.attrs.get("src")
            if target and not (url := urlsplit(target)).scheme:
                yield (page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment


def anchors(page):
    """The headings as GitHub spells them in a link."""
    found = []
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{slug}-{found.count(slug)}" if slug in found else slug
            found.append(slug)


def command_lines(page):
    """The words of each `lockleaf` command in a shell block or a code span."""
    for token in tokens(page):
        lines = token.content.replace("\\\n", " ").splitlines() if token.info == "sh" else []
        lines += [child.content for child in token.children or [] if child.type == "code_inline"]
        for line in lines:
            if line.startswith("lockleaf "):
                yield shlex.split(re.split(r"'| -- ", line)[0], comments=True)


@each_page
def test_links_and_anchors_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {README} - {file for file, _ in links(README)} == set()


@each_page
def test_examples_use_real_commands_and_flags(page):
    for words in command_lines(page):
        if not words[1].islower() or words[1].startswith("-"):
            continue
        path = " ".join(words[:3])
        command = COMMANDS.get(path) or COMMANDS[" ".join(words[:2])]
        flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= flags, words


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("policy.md", list(Policy.model_fields)),
        ("tools.md", SET_NAMES),
        ("tools.md", [error.code for error in VaultError.__subclasses__()]),
        ("security.md", [event.value for event in EventType]),
    ],
    ids=["policy sections", "tool sets", "error codes", "events"],
)
def test_a_table_lists_them_all(page, names):
    text = (ROOT / "docs/reference" / page).read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", text, re.M))
    assert [name for name in names if f"`{name}`" not in first_cells] == []
