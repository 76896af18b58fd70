"""The manual's snippets work. Those of one page run in order, in a scratch copy of the checkout."""

import ast
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from tessera.support.sources import ROOT
from tests.manual.pages import PAGES, Snippet, snippets
from tests.support.helpers import private_build, write_files

COMPILE = (
    'make --file="$PWD/bsp/firmware.mk" snippet '
    "--eval='snippet: ; $(TARGET_CC) $(TARGET_ARCH) $(TARGET_CFLAGS) -Werror -c {}'"
)
MAIN = "int main(void) { return 0; }\n"


class Reader:
    """Follows a page as a user would."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.python_names: dict[str, Any] = {}
        private_build(folder)
        for entry in ROOT.iterdir():
            if entry.name not in ("build", ".git"):
                (folder / entry.name).symlink_to(entry)

    def follow(self, snippet: Snippet) -> None:
        marks, code = snippet.marks, snippet.code
        assert set(marks) <= {"slow", "board", "fails", "file", "from"}, "unknown mark"
        runs = not {"slow", "board", "file"} & set(marks)
        if "from" in marks:
            assert code in (ROOT / marks["from"]).read_text(), "not an excerpt"
        if "file" in marks:
            write_files(self.folder, {marks["file"]: code})
        match snippet.language:
            case "sh" if runs:
                for line in code.splitlines():
                    self.shell(line, fails="fails" in marks)
            case "sh":
                assert subprocess.run(["bash", "-n", "-c", code]).returncode == 0, "syntax error"
            case "python":
                check_imported_names(code)
                if runs:
                    with chdir(self.folder):
                        exec(code, self.python_names)
            case "c" | "asm":
                name = {"c": "snippet.c", "asm": "snippet.S"}[snippet.language]
                write_files(self.folder, {name: code})
                self.shell(COMPILE.format(name))
            case "make":
                write_files(self.folder, {"own/Makefile": code, "own/main.c": MAIN})
                self.shell("make --directory=own")
            case other:
                assert other == "text", "unknown language"

    def shell(self, line: str, fails: bool = False) -> None:
        """Run a command, with none of an outer make's variables."""
        env = {name: value for name, value in os.environ.items() if name.startswith("PYTHON")}
        env |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "WORKERS": "1"}
        # Keep bytecode if the test run does, or each command would compile its imports again.
        env["MAKEFLAGS"] = f"PYTHONDONTWRITEBYTECODE={env.get('PYTHONDONTWRITEBYTECODE', '')}"
        done = subprocess.run(
            ["bash", "-c", line], cwd=self.folder, env=env, capture_output=True, text=True
        )
        if fails:
            assert done.stderr.endswith("] Error 1\n"), f"no bad verdict: {line}\n{done.stderr}"
        else:
            assert done.returncode == 0, f"failed: {line}\n{done.stderr}"


def check_imported_names(code: str) -> None:
    """Run the imports alone, and look up what the code takes from those modules."""
    tree, names = ast.parse(code), {}
    for statement in tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            exec(ast.unparse(statement), names)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            module = names.get(node.value.id)
            if isinstance(module, ModuleType):
                assert hasattr(module, node.attr), f"no {ast.unparse(node)}"


@pytest.mark.parametrize("page", [str(page.relative_to(ROOT)) for page in PAGES if snippets(page)])
def test_the_snippets_work(page: str, tmp_path: Path) -> None:
    reader = Reader(tmp_path)
    for snippet in snippets(ROOT / page):
        reader.follow(snippet)


@pytest.mark.parametrize(
    ("fence", "code", "complaint"),
    [
        ("sh", "false\ntrue", "failed: false"),
        ("sh fails", "true", "no bad verdict"),
        ("sh fails", "make gone", "no bad verdict"),
        ("sh slow", "make bench ONLY='aes", "syntax error"),
        ("sh slwo", "true", "unknown mark"),
        ("", "true", "unknown language"),
        ("python", "assert False, 'it ran'", "it ran"),
        ("python board", "import tessera\ntessera.gone()", "no tessera.gone"),
        ("c", "int f(void) { return gone(); }", "implicit declaration"),
        ("asm", '.include "xmask.inc"\nmask.b.gone a0, a2', "unrecognized opcode"),
        ("asm from=examples/whiten/leaky/whiten.S", "ebreak", "not an excerpt"),
        ("make", "include gone.mk", "gone.mk"),
    ],
)
def test_a_broken_snippet_is_found(tmp_path: Path, fence: str, code: str, complaint: str) -> None:
    page = tmp_path / "page.md"
    page.write_text(f"```{fence}\n{code}\n```\n")
    [snippet] = snippets(page)
    with pytest.raises(AssertionError, match=complaint):
        Reader(tmp_path).follow(snippet)
