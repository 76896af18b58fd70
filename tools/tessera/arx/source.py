"""Lines of source, which remember the macros and includes that they came through."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from tessera.support.errors import TesseraError
from tessera.support.text import read_text

NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_BEFORE_COMMENT = re.compile(r'(?:"[^"]*"|[^#])*')
_MAX_LINE = 1000
_CALLERS_SHOWN = 8


class StatementError(Exception):
    """A mistake in the statement at hand. The assembler adds its place."""


@dataclass(frozen=True)
class Statement:
    """A statement without its comment. `caller` is the macro call or include that led to it."""

    path: Path
    number: int
    text: str
    caller: "Statement | None" = None

    def __post_init__(self) -> None:
        if len(self.text) > _MAX_LINE:
            raise self.error(f"the statement is longer than {_MAX_LINE} characters")

    @property
    def keyword(self) -> str:
        """The first word, in lower case."""
        return self.text.partition(" ")[0].lower()

    @property
    def rest(self) -> str:
        """All after the first word."""
        return self.text.partition(" ")[2].strip()

    @property
    def operands(self) -> list[str]:
        """The rest, split at its commas."""
        return [operand.strip() for operand in self.rest.split(",")] if self.rest else []

    def error(self, message: str) -> TesseraError:
        """Build an error that names this line and each one that led to it."""
        callers, line = [], self.caller
        while line:
            how = "included" if line.keyword == ".include" else f"in {line.keyword}, called"
            callers.append(f"  {how} from {line.path}:{line.number}")
            line = line.caller
        callers = [caller for caller, _ in groupby(callers)]
        if len(callers) > _CALLERS_SHOWN:
            callers[_CALLERS_SHOWN - 2 : -1] = ["  ..."]
        return TesseraError("\n".join([f"{self.path}:{self.number}: {message}", *callers]))


def read(path: Path, caller: Statement | None = None) -> Sequence[Statement]:
    """Read the statements of a file."""
    lines = []
    for number, raw in enumerate(read_text(path).split("\n"), start=1):
        code = _BEFORE_COMMENT.match(raw)
        if code and (text := re.sub(r"\s", " ", code[0]).strip()):
            lines.append(Statement(path, number, text, caller))
    return lines
