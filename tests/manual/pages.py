"""Reads the Markdown of the manual."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tessera.support.sources import ROOT

README = ROOT / "README.md"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


@dataclass(frozen=True)
class Snippet:
    """A fenced block. CONTRIBUTING.md explains the `marks` that may follow its language."""

    language: str
    marks: dict[str, str]
    code: str


@cache
def tokens(page: Path) -> list[Token]:
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in [block, *(block.children or [])]]


def snippets(page: Path) -> list[Snippet]:
    found = []
    for token in tokens(page):
        if token.type == "fence":
            language, *words = token.info.split(" ")
            marks = {name: value for name, _, value in (word.partition("=") for word in words)}
            found.append(Snippet(language, marks, token.content))
    return found
