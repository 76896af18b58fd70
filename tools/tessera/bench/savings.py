"""Counts the instructions and registers that C needs in place of each Xskiva instruction."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tessera.firmware.disassembly import REGISTERS
from tessera.results.cycles import SavingsResult
from tessera.results.identity import identify
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import executables

EXTENSIONS = {"I": "", "B": "_zba_zbb_zbs_zbkb"}
_FUNCTION = re.compile(r"^[0-9a-f]+ <(\w+)>:\n((?:.+\n)*)", re.MULTILINE)
_INSTRUCTION = re.compile(r"^\s*[0-9a-f]+:\t(\S+)\t?(\S*)", re.MULTILINE)
_JUMP = re.compile(r"jalr?|b(eq|ne|ltu?|geu?)")
_RETURN = ("jalr", "zero,0(ra)")


@dataclass(frozen=True)
class Form:
    """An instruction with its immediate, or with None if it reads two registers."""

    mnemonic: str
    imm: int | None = None

    def __str__(self) -> str:
        return self.mnemonic if self.imm is None else f"{self.mnemonic} {self.imm}"

    @property
    def symbol(self) -> str:
        """A name for a C function."""
        return str(self).replace(" ", "_")

    @property
    def registers(self) -> int:
        """The most registers that the instruction can name."""
        return 3 if self.imm is None else 2

    def call(self, prefix: str) -> str:
        """Return the C expression that applies the instruction to the words a and b."""
        return f"{prefix}_{self.mnemonic}(a, {self.imm or 'b'})"


@dataclass(frozen=True)
class Cost:
    """What a function takes, without its return. `registers` counts distinct ones."""

    instructions: int
    registers: int


def forms(width: int) -> list[Form]:
    """List every form of every instruction for a word of 32 or 64 bits."""
    copies, flags = ((2, 4), (0, 1, 8, 9)) if width == 32 else ((2, 4, 8), (0, 1, 16, 17))
    return [
        *map(Form, ("tr2l", "tr2h", "invtr2l", "invtr2h")),
        *(Form("subrot", imm) for imm in copies),
        *(Form(name, imm) for imm in range(2, 2 * copies[-1]) for name in ("redl", "redh")),
        *(Form("ftchk", count + flag) for count in copies for flag in flags),
        *(Form(f"{name}{width // n}") for n in copies for name in ("andc", "xorc", "xnorc")),
    ]


def compiler_flags(width: int, extensions: str = "") -> list[str]:
    """Return the flags for the base ISA of a width, with a suffix of extensions."""
    abi = "ilp32" if width == 32 else "lp64"
    return [f"-march=rv{width}i{extensions}", f"-mabi={abi}", "-O2", "-ffreestanding"]


def count(source: str, flags: Sequence[str]) -> dict[str, Cost]:
    """Compile C, and return the cost of each of its functions."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "forms.c").write_text(source)
        # Identical functions stay apart, and each is one block of the listing.
        options = ["-fno-ipa-icf", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'gadgets'}"]
        executables.output(executables.GCC, *flags, *options, "-c", "forms.c", cwd=folder)
        options = ["--disassemble", "--no-show-raw-insn", "-Mno-aliases"]
        listing = executables.output(
            executables.TARGET + "objdump", *options, "forms.o", cwd=folder
        )
    listing = re.sub(r"\n[0-9a-f]+ <\.L.*>:\n", "", listing + "\n")
    return {name: _cost(name, body) for name, body in _FUNCTION.findall(listing)}


def _cost(name: str, listing: str) -> Cost:
    *body, last = _INSTRUCTION.findall(listing)
    if last != _RETURN or any(_JUMP.fullmatch(mnemonic) for mnemonic, _ in body):
        raise TesseraError(f"{name} has a branch or a call, so its length is not its cost")
    named = {word for _, operands in body for word in re.findall(r"\w+", operands)}
    return Cost(len(body), len(named.intersection(REGISTERS[1:])))


def measure(width: int, variant: str) -> list[SavingsResult]:
    """Compile the portable form of every instruction for one ISA."""
    source = '#include "xskiva_portable.h"\n' + "".join(
        f"portable_word_t {form.symbol}(portable_word_t a, portable_word_t b) "
        f"{{ (void)b; return {form.call('portable')}; }}\n"
        for form in forms(width)
    )
    flags = compiler_flags(width, EXTENSIONS[variant])
    identity = identify(["gcc"], "gadgets")
    costs = count(source, flags)
    isa = f"RV{width}{variant}"
    how = origin({"gcc": executables.version(executables.GCC)}, " ".join(flags), isa)
    return [
        SavingsResult(
            name=str(form),
            isa=isa,
            instructions=costs[form.symbol].instructions,
            registers=costs[form.symbol].registers,
            instructions_saved=costs[form.symbol].instructions - 1,
            registers_saved=costs[form.symbol].registers - form.registers,
            register_ratio=costs[form.symbol].registers / form.registers,
            identity=identity,
            **how,
        )
        for form in forms(width)
    ]


def savings(build: Path) -> dict[int, list[list[SavingsResult]]]:
    """Measure and store every form, and return the results by width and base ISA."""
    store = Store(SavingsResult, build)
    return {width: [store.add(measure(width, each)) for each in EXTENSIONS] for width in (32, 64)}
