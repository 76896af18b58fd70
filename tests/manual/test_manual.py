"""The README and docs/: their links lead somewhere, and their `make` commands exist."""

import re
from functools import cache

import pytest
from markdown_it import MarkdownIt

from tessera.support.sources import ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))
MAKEFILE = (ROOT / "Makefile").read_text().replace("\\\n", " ")
TARGETS = re.search(r"^\.PHONY:(.*)", MAKEFILE, re.M)[1].split()
OPTIONS = re.search(r"^OPTIONS :=(.*)", MAKEFILE, re.M)[1].split()


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in blocks for token in [block, *(block.children or [])]]


def anchors(page):
    found = tokens(page)
    titles = [found[i + 1].content for i, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """Yield each relative link with the file and the anchor that it names."""
    for token in tokens(page):
        link = token.attrs.get("href") or token.attrs.get("src")
        if link and not re.match(r"[a-z]+:", link):
            name, _, anchor = link.partition("#")
            yield link, (page.parent / name).resolve() if name else page, anchor


def make_words(page):
    """Yield the words of each `make` command in the page's code, up to a comment."""
    for token in tokens(page):
        if token.type in ("code_inline", "fence"):
            for command in re.findall(r"^(?:\w+=\S+ )*make ([^#\n]*)", token.content, re.M):
                yield from re.sub(r"'[^']*'|[][]", "", command).split()


def mistakes(page):
    for link, target, anchor in links(page):
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link
    for word in make_words(page):
        name, is_option, _ = word.partition("=")
        if name not in (OPTIONS if is_option else TARGETS):
            yield word


def test_every_link_target_and_option_exists():
    assert [f"{page.name}: {each}" for page in [README, *PAGES] for each in mistakes(page)] == []


def test_the_readme_lists_every_page():
    assert set(PAGES) - {target for _, target, _ in links(README)} == set()


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("[a](gone.md)", "gone.md"),
        ("| a |\n| --- |\n| [a](page.md#gone) |", "page.md#gone"),
        ("```sh\n# Comment\n```\n[a](#comment)", "#comment"),
        ("`make\nbench gone`", "gone"),
        ("```sh\nmake BOARD=ulx3s gone   # a comment\n```", "gone"),
        ("`make bench [ONLY='a b' GONE=]`", "GONE="),
    ],
)
def test_a_mistake_is_found(tmp_path, text, mistake):
    page = tmp_path / "page.md"
    page.write_text(f"# A `good` title\n\n[a](#a-good-title) and `make test`\n\n{text}\n")
    assert list(mistakes(page)) == [mistake]
