"""Has Yosys parse and elaborate a Verilog file. No optimiser runs, so control stays control."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from tessera.compiler import mistakes
from tessera.support import files
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.support.text import read_text
from tessera.toolchain.yosys import YOSYS, run_tool, versions

# `insbuf` keeps the two sides of an assignment apart, so that a second driver shows. The syntax
# tree is for `mistakes`. So is slang, which comes last because it refuses code that Yosys takes.
_SCRIPT = f"""read_verilog -sv -noblackbox -dump_ast2 -no_dump_ptr source0.v
hierarchy
proc -noopt
opt_expr t:$meminit_v2
memory_collect
memory_map
insbuf
write_json netlist.json
design -reset
read_slang -j 1 --ast-compilation-only --compat vcs -D YOSYS --error-limit 0 \
--diag-json slang.json -Wnone -W{" -W".join(mistakes.SLANG_WARNINGS)} source0.v
"""
_OPTIONS = ("-q", "-l", "steps.log", "-s", "script.ys")
_FILE_NAMES = re.compile(r'//[^\n]*|/\*.*?\*/|(`include\s*|\$readmem[bh]\s*\(\s*)"([^"\n]*)"', re.S)
# Yosys has no parameters that are arrays, but it reads the same declaration as a constant variable.
_RANGE = r"(?:\s*\[[^][;]*\])"
_ARRAY_PARAMETER = re.compile(
    rf"\b(?:localparam|parameter)\b(?=(?:\s+\w+)*?"
    rf"(?:{_RANGE}*\s*\b\w+{_RANGE}+\s*=\s*'\{{|{_RANGE}{{2,}}\s*\w+\s*=))"
)
_PLACE = re.compile(r"source(\d+)\.v:(\d+)")


@dataclass(frozen=True)
class Parsed:
    """The modules in Yosys's JSON form, and the user's files, the main one first."""

    modules: dict[str, Any]
    paths: list[Path]
    found: Sequence[mistakes.Mistake] = ()

    def refuse_mistakes(self, module: str) -> None:
        """Fail on the first mistake of a module, with these parameters, or outside all modules."""
        for each in self.found:
            if each.module == module or each.module not in self.modules:
                raise TesseraError(f"{self.place(each.place)}: {each.reason}")

    def place(self, text: str, default: str = "") -> str:
        """Turn the first place that Yosys names in a text into the user's file:line."""
        found = _PLACE.search(text)
        if not found or found[2] == "0":
            return default or f"{self.paths[0]}:1"
        return f"{self.paths[int(found[1])]}:{found[2]}"


def parse(path: Path, work: Path) -> Parsed:
    """Run Yosys in a folder under `work`, unless it has already seen these sources there."""
    paths, texts = gather(path)
    texts = [_ARRAY_PARAMETER.sub(lambda word: "var".ljust(len(word[0])), text) for text in texts]
    digest = fingerprint(*texts, _SCRIPT, versions(YOSYS))
    directory = work / f"yosys-{digest}"
    cached = directory / "modules.json"
    with files.locked(directory):
        if not cached.exists():
            _run(directory, paths, texts)
            with files.replacing(cached) as partial:
                (directory / "netlist.json").replace(partial)

    def read(name: str) -> str:
        return (directory / name).read_text("utf-8", "replace")

    found = [
        *mistakes.in_log(read("steps.log"), texts),
        *mistakes.in_diagnostics(json.loads(read("slang.json"))),
    ]
    return Parsed(json.loads(read(cached.name))["modules"], paths, found)


def _run(directory: Path, paths: list[Path], texts: list[str]) -> None:
    for number, text in enumerate(texts):
        files.write_text(directory / f"source{number}.v", text)
    files.write_text(directory / "script.ys", _SCRIPT)
    diagnostics = directory / "slang.json"
    diagnostics.unlink(missing_ok=True)
    try:
        run_tool(YOSYS, _OPTIONS, directory, f"Reading {paths[0].name}")
    except TesseraError as error:
        if not diagnostics.exists():
            raise _explain(error, directory, paths, texts) from error


def gather(path: Path) -> tuple[list[Path], list[str]]:
    """Read a file and those it names, which Yosys will know as source0.v, source1.v and so on."""
    paths, texts = [path], [_text(path, f"{path}: cannot read the file")]
    numbers = {path.resolve(): 0}
    unguarded = TopologicalSorter[int]()

    def rename(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        named = source.parent / found[2]
        if named.resolve() not in numbers:
            line = found.string.count("\n", 0, found.start()) + 1
            texts.append(_text(named, f"{source}:{line}: cannot read {named}"))
            numbers[named.resolve()] = len(paths)
            paths.append(named)
        if not re.search("`ifn?def", found.string[: found.start()]):
            unguarded.add(number, numbers[named.resolve()])
        return f'{found[1]}"source{numbers[named.resolve()]}.v"'

    for number, source in enumerate(paths):  # noqa: B007 (`rename` reads it)
        texts[number] = _FILE_NAMES.sub(rename, texts[number])
    try:
        unguarded.prepare()
    except CycleError as error:
        raise TesseraError(f"{paths[error.args[1][0]]}:1: the file includes itself") from error
    return paths, texts


def _text(path: Path, failure: str) -> str:
    try:
        text = read_text(path)
    except OSError as error:
        raise TesseraError(f"{failure}: {error.strerror}") from error
    return text.replace("\N{NO-BREAK SPACE}", " ").removesuffix("\n") + "\n"


def _explain(
    error: TesseraError, directory: Path, paths: list[Path], texts: list[str]
) -> TesseraError:
    log = directory / f"{YOSYS}.log"
    found = re.search(r"^(.*)ERROR: ?(.*)", log.read_text(errors="replace"), re.M)
    if not found:
        return TesseraError(f"{paths[0]}: {error}")
    last_line = f"{paths[0]}:{texts[0].count(chr(10))}"
    reason = re.sub(r"source(\d+)\.v", lambda name: str(paths[int(name[1])]), found[2])
    if latch := re.match(r"Latch inferred for signal `.*?\.\\(.*?)'", reason):
        reason = f"`{latch[1]}` is a latch; assign it on every path"
    # An error about an `always` block has no place, but the step before it has.
    steps = (directory / "steps.log").read_text(errors="replace")
    block = "".join(re.findall(r"using process .*", steps)[-1:])
    if reason.startswith("Multiple edge"):
        reason = "a second clock, or an asynchronous reset that is not the block's first `if`"
    place = Parsed({}, paths).place(f"{found[0]} {block}", str(paths[0]))
    return TesseraError(f"{last_line if 'end of file' in reason else place}: {reason}")
