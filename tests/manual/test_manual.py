"""The manual's links lead somewhere, and its commands, options and paths exist."""

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pytest
from typer.main import get_command

from tessera.cli.app import app
from tessera.evaluation import manual
from tessera.support.sources import ROOT
from tests.manual.pages import PAGES, README, tokens

SOURCES = "bench boards bsp ciphers drivers examples gadgets linker proofs rtl sim tests tools"
SOURCE_PATH = re.compile(rf"(?<![\w/])(?:{SOURCES.replace(' ', '|')})/[\w/-]+\.\w+")
COMMANDS = get_command(app).commands


@cache
def make(*words: str) -> str:
    command, environment = ["make", *words], {"PATH": os.environ["PATH"]}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True).stdout


def anchors(page: Path) -> set[str]:
    found = tokens(page)
    titles = [found[i + 1].content for i, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page: Path) -> Iterator[tuple[str, Path, str]]:
    """Yield each relative link with the file and the anchor that it names."""
    for token in tokens(page):
        link = str(token.attrs.get("href") or token.attrs.get("src") or "")
        if link and not re.match(r"[a-z]+:", link):
            name, _, anchor = link.partition("#")
            yield link, (page.parent / name).resolve() if name else page, anchor


def calls(page: Path, program: str) -> Iterator[list[str]]:
    """Yield the words of each call of a program in the page's code, up to a comment."""
    for token in tokens(page):
        if token.type in ("code_inline", "fence"):
            for call in re.findall(rf"^(?:\w+=\S+ )*{program} ([^#\n]+)", token.content, re.M):
                yield re.sub(r"'[^']*'|[][]", "", call).split()


def make_mistakes(words: list[str]) -> Iterator[str]:
    """Yield the targets that do not exist, and the options that no target hands to `tessera`."""
    targets = [word for word in words if "=" not in word]
    yield from (target for target in targets if f"  make {target} " not in make("help"))
    for option in (word.partition("=")[0] for word in words if "=" in word):
        if f"--{option.lower()}=" not in make("--dry-run", *targets, f"{option}=1"):
            yield f"{option}="


def tessera_mistakes(name: str, *words: str) -> Iterator[str]:
    if name not in COMMANDS:
        yield name
        return
    flags = {flag for parameter in COMMANDS[name].params for flag in parameter.opts}
    yield from (word for word in words if word.startswith("--") and word.split("=")[0] not in flags)


def mistakes(page: Path) -> Iterator[str]:
    for link, target, anchor in links(page):
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link
    for words in calls(page, "make"):
        yield from make_mistakes(words)
    for words in calls(page, "tessera"):
        yield from tessera_mistakes(*words)
    if page.name != "CHANGELOG.md":  # which also names what is gone
        named = SOURCE_PATH.findall(page.read_text(encoding="utf-8"))
        yield from (name for name in named if not (ROOT / name).exists())


def test_every_link_target_option_and_path_exists() -> None:
    assert [f"{page.name}: {each}" for page in PAGES for each in mistakes(page)] == []


def test_the_readme_lists_every_page() -> None:
    assert set(PAGES) - {target for _, target, _ in links(README)} == {README}


def test_the_evaluation_finds_the_pages_in_every_folder() -> None:
    assert {README, *ROOT.glob("docs/**/*.md")} == set(manual.pages(ROOT))


def test_the_sources_name_pages_that_exist() -> None:
    folders = [name for name in SOURCES.split() if name != "tests"]
    command = ["grep", "-rIohE", r"docs/[a-z/-]+\.md", *folders]
    named = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.split()
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("[a](gone.md)", "gone.md"),
        ("![a](gone.png)", "gone.png"),
        ("| a |\n| --- |\n| [a](page.md#gone) |", "page.md#gone"),
        ("```sh\n# Comment\n```\n[a](#comment)", "#comment"),
        ("`make\nbench gone`", "gone"),
        ("```sh\nmake BOARD=ulx3s flash   # a comment\nmake gone\n```", "gone"),
        ("`make bench [ONLY='a b' GONE=]`", "GONE="),
        ("`make bench TRACES=10`", "TRACES="),
        ("`tessera gone`", "gone"),
        ("`tessera bench --only=aes --gone=1`", "--gone=1"),
        ("`bsp/soc.h` and `bsp/gone.h`", "bsp/gone.h"),
    ],
)
def test_a_mistake_is_found(tmp_path: Path, text: str, mistake: str) -> None:
    page = tmp_path / "page.md"
    page.write_text(f"# A `good` title\n\n[a](#a-good-title) and `make test`\n\n{text}\n")
    assert list(mistakes(page)) == [mistake]
