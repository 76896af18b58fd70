"""Turns a source file into programs: directives, macros and includes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tessera.arx import instructions, source
from tessera.arx.expression import evaluate
from tessera.arx.source import Statement, StatementError
from tessera.elf import RAM_BYTES
from tessera.support.errors import TesseraError

MAX_DEPTH = 64
MAX_STEPS = 250_000
MAX_WORDS = RAM_BYTES // 4
_ENDS = {".macro": ".endm", ".rept": ".endr"}


@dataclass(frozen=True)
class Assembly:
    """The words of each program by its symbol, and the files that they came from."""

    programs: dict[str, list[int]] = field(default_factory=dict)
    sources: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class _Macro:
    parameters: Sequence[str]
    body: Sequence[Statement]


def assemble(path: Path) -> Assembly:
    """Assemble a file, which must have at least one program."""
    assembler = _Assembler()
    assembler.include(path, None, 0)
    assembler.end_program()
    if not assembler.result.programs:
        raise TesseraError(f"{path} has no .program; a file that is only included should be a .inc")
    return assembler.result


class _Assembler:
    def __init__(self) -> None:
        self.result = Assembly()
        self._scope = instructions.Scope()
        self._macros: dict[str, _Macro] = {}
        self._program: Statement | None = None
        self._steps = 0

    def include(self, path: Path, caller: Statement | None, depth: int) -> None:
        self.result.sources.append(path)
        self._run(source.read(path, caller), depth)

    def end_program(self) -> None:
        if (line := self._program) and self.result.programs[line.rest][-1:] != [instructions.HALT]:
            raise line.error(f"the program {line.rest} does not end with halt")

    def _run(self, lines: Sequence[Statement], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise StatementError(f"macros, .rept and .include nest more than {MAX_DEPTH} deep")
        self._steps += 1 + len(lines)
        if depth and self._steps > MAX_STEPS:
            raise StatementError(f"the source expands to more than {MAX_STEPS:,} statements")
        remaining = iter(lines)
        for line in remaining:
            try:
                self._statement(line, remaining, depth + 1)
            except StatementError as error:
                raise line.error(str(error)) from None

    def _statement(self, line: Statement, remaining: Iterator[Statement], depth: int) -> None:
        match line.keyword:
            case ".program":
                self._begin_program(line)
            case ".set":
                name, value = _definition(line, "expression")
                self._scope.numbers[name] = evaluate(value, self._scope.numbers)
            case ".name":
                name, value = _definition(line, "word")
                if instructions.NUMBERED.fullmatch(name):
                    raise StatementError(f"{name} already names the data memory")
                self._scope.names[name] = self._scope.address(value)
            case ".macro":
                self._define(line, _body(line, remaining))
            case ".rept":
                count, body = evaluate(line.rest, self._scope.numbers), _body(line, remaining)
                if not 0 <= count <= MAX_STEPS:
                    raise StatementError(f".rept repeats 0 to {MAX_STEPS:,} times, not {count:,}")
                for _ in range(count):
                    self._run(body, depth)
            case ".include":
                self._include_named(line, depth)
            case ".endm" | ".endr":
                raise StatementError(f"{line.keyword} has nothing to end")
            case keyword if keyword.startswith("."):
                raise StatementError(f"unknown directive {keyword[:40]!r}")
            case keyword if keyword in self._macros:
                self._run(_expand(self._macros[keyword], line), depth)
            case keyword:
                self._emit(instructions.encode(keyword, line.operands, self._scope))

    def _begin_program(self, line: Statement) -> None:
        self.end_program()
        if _name(line.rest) in self.result.programs:
            raise StatementError(f"there is a second program {line.rest}")
        self._program, self.result.programs[line.rest] = line, []

    def _emit(self, word: int) -> None:
        if not self._program:
            raise StatementError("an instruction needs a .program before it")
        words = self.result.programs[self._program.rest]
        if len(words) == MAX_WORDS:
            raise StatementError(f"the program has more than the RAM's {MAX_WORDS:,} words")
        words.append(word)

    def _define(self, line: Statement, body: Sequence[Statement]) -> None:
        header = replace(line, text=line.rest)
        name, parameters = _name(header.keyword), [_name(each) for each in header.operands]
        if name in (*self._macros, *instructions.OPERATIONS, "halt"):
            raise StatementError(f"{name} is already an instruction or a macro")
        if len(set(parameters)) < len(parameters):
            raise StatementError(f"{name} has two parameters of the same name")
        self._macros[name] = _Macro(parameters, body)

    def _include_named(self, line: Statement, depth: int) -> None:
        if not re.fullmatch(r'"[^"\0]+"', line.rest):
            raise StatementError('expected .include "file"')
        path = line.path.parent / line.rest[1:-1]
        try:
            if not path.is_file():
                raise StatementError(f"there is no file {path}")
            self.include(path, line, depth)
        except OSError as error:
            raise StatementError(f"cannot read {path}: {error.strerror}") from None


def _name(text: str) -> str:
    if not source.NAME.fullmatch(text):
        raise StatementError(f"expected a name of letters, digits and _, not {text[:40]!r}")
    return text


def _definition(line: Statement, what: str) -> tuple[str, str]:
    if len(line.operands) != 2:
        raise StatementError(f"expected {line.keyword} name, {what}")
    return _name(line.operands[0]), line.operands[1]


def _body(opening: Statement, remaining: Iterator[Statement]) -> list[Statement]:
    """Take the lines up to the end of a block."""
    body: list[Statement] = []
    end, level = _ENDS[opening.keyword], 1
    for line in remaining:
        level += (line.keyword == opening.keyword) - (line.keyword == end)
        if level == 0:
            if line.rest:
                raise line.error(f"{end} takes no operands")
            return body
        body.append(line)
    raise StatementError(f"{opening.keyword} has no {end}")


def _expand(macro: _Macro, call: Statement) -> list[Statement]:
    if len(call.operands) != len(macro.parameters) or not all(call.operands):
        raise StatementError(f"expected {call.keyword} {', '.join(macro.parameters)}".strip())
    values = dict(zip(macro.parameters, call.operands, strict=True))

    def substitute(text: str) -> str:
        return re.sub(r"\\(\w+)", lambda match: values.get(match[1], match[0]), text)

    return [replace(line, text=substitute(line.text), caller=call) for line in macro.body]
