"""Turns an object file back into labels, instructions and data, with their source lines.

An object is the same for C, assembly and macros of any compiler, so no source needs parsing.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from tessera.elf import PUBLISHED, Location
from tessera.firmware.disassembly import REGISTERS, custom_instruction
from tessera.repair import decoding
from tessera.repair.code import Block, Line, Section, Step, Unit
from tessera.repair.decoding import RD, RS1, RS2, SP, Kind, Shape
from tessera.support.errors import TesseraError
from tessera.toolchain import executables

# The relocations of the RISC-V psABI. The image is at a fixed address, so %pcrel becomes absolute.
_WORD, _BRANCH, _JAL, _TPREL_ADD, _ADD, _SUB, _ALIGN = 1, 16, 17, 32, 35, 39, 43
_CALLS, _PCREL_LO, _IGNORED = (18, 19), (24, 25), (0, 51)
_MODIFIERS = {23: "hi", 24: "lo", 25: "lo", 26: "hi", 27: "lo", 28: "lo"}
_MODIFIERS |= {29: "tprel_hi", 30: "tprel_lo", 31: "tprel_lo"}
_FLAGS = {"a": "SHF_ALLOC", "w": "SHF_WRITE", "x": "SHF_EXECINSTR", "T": "SHF_TLS"}
_TYPES = {"STT_FUNC": "@function", "STT_OBJECT": "@object"}
_NAME = re.compile(r"[^\s\d.$\x00-\x1f][^\s\x00-\x1f]*")
_REGISTER = re.compile(rf"\b({'|'.join(REGISTERS)})\b")
_NUMBER = re.compile(r"-?\w+(?=(\(\{1\}\))?$)")
_DUMPED = re.compile(r" *([0-9a-f]+):\t[0-9a-f]{8}\s+\t(\S+)\t?([^#<]*).*")
_DATA = (".word", ".short", ".byte")
_BYTES_IN_LINE = 16

# A section's number and an offset in it
Place = tuple[int, int]


@dataclass(frozen=True)
class _Dumped:
    text: str
    place: Location


def lift(path: Path, name: str, origin: str, renamed: Mapping[str, str]) -> Unit:
    """Read an object. The symbols in `renamed` get other names."""
    with path.open("rb") as stream:
        return _Lifter(ELFFile(stream), path, renamed).unit(name, origin)


def _dump(path: Path) -> dict[tuple[str, int], _Dumped]:
    """Return objdump's instructions by section and offset."""
    listing = executables.output(executables.TARGET + "objdump", "-dlz", "-Mno-aliases", path)
    found, section, function, source = {}, "", "", ""
    for line in listing.splitlines():
        if match := _DUMPED.fullmatch(line):
            text = f"{match[2]} {match[3].strip().replace(',', ', ')}".strip()
            if match[2] not in _DATA:
                found[section, int(match[1], 16)] = _Dumped(text, Location(function, source))
        elif match := re.fullmatch(r"Disassembly of section (.*):", line):
            section, source = match[1], ""
        elif match := re.fullmatch(r"(\S+)\(\):", line):
            function = match[1]
        elif match := re.fullmatch(r"(\S.*):(\d+)( \(discriminator \d+\))?", line):
            source = f"{os.path.realpath(match[1])}:{match[2]}"
    return found


class _Lifter:
    def __init__(self, elf: ELFFile, path: Path, renamed: Mapping[str, str]) -> None:
        self._path, self._renamed, self._dumped = path, renamed, _dump(path)
        self._sections: dict[int, Any] = {
            number: each
            for number, each in enumerate(elf.iter_sections())
            if each["sh_flags"] & SH_FLAGS.SHF_ALLOC and not each.name.startswith(".eh_frame")
        }
        self._contents = {number: each.data() for number, each in self._sections.items()}
        table: Any = elf.get_section_by_name(".symtab")
        self._symbols = list(table.iter_symbols()) if table else []
        self._relocations: dict[Place, list[Any]] = defaultdict(list)
        tables: Any = list(elf.iter_sections("SHT_RELA"))
        marks = (table for table in tables if table.name == f".rela{PUBLISHED}")
        marked = (self._symbols[e["r_info_sym"]] for t in marks for e in t.iter_relocations())
        self._published = {(symbol["st_shndx"], symbol["st_value"]) for symbol in marked}
        for section in (each for each in tables if each["sh_info"] in self._sections):
            for each in section.iter_relocations():
                if each["r_info_type"] not in _IGNORED:
                    self._relocations[section["sh_info"], each["r_offset"]].append(each)
        self._labels: dict[Place, list[str]] = defaultdict(list)
        self._numbers = count(1)
        self._alignments: dict[Place, int] = {}

    def unit(self, name: str, origin: str) -> Unit:
        declarations: list[str] = []
        exported = set()
        for symbol in self._symbols:
            declarations += self._declare(symbol)
            if symbol["st_info"]["bind"] == "STB_GLOBAL" and symbol["st_shndx"] in self._sections:
                exported.add(self._name(symbol))
        # Any section may put a label in any other, so data is cut only when all are known.
        steps = {number: dict(self._instructions(number)) for number in self._sections}
        words = {
            place: self._word(place)
            for place in list(self._relocations)
            if (self._sections[place[0]].name, place[1]) not in self._dumped
        }
        sections = [
            Section(
                self._heading(each),
                self._blocks(number, steps[number], words),
                bool(each["sh_flags"] & SH_FLAGS.SHF_EXECINSTR),
            )
            for number, each in self._sections.items()
            if each["sh_size"] or any(place[0] == number for place in self._labels)
        ]
        functions = {self._name(s) for s in self._symbols if s["st_info"]["type"] == "STT_FUNC"}
        lines = (line for each in steps.values() for line in each.values() if line)
        indirect = {*words.values(), *(line.step.address or "" for line in lines)}
        indirect |= {self._name(s) for s in self._symbols if s["st_info"]["bind"] == "STB_WEAK"}
        return Unit(name, origin, declarations, exported, functions, indirect, sections)

    def _name(self, symbol: Any) -> str:
        return self._renamed.get(symbol.name, str(symbol.name))

    def _declare(self, symbol: Any) -> Iterator[str]:
        name, home, info = self._name(symbol), symbol["st_shndx"], symbol["st_info"]
        if not _NAME.fullmatch(name) or info["type"] in ("STT_FILE", "STT_SECTION"):
            return
        if info["bind"] == "STB_WEAK":
            yield f".weak {name}"
        elif info["bind"] == "STB_GLOBAL" and home != "SHN_UNDEF":
            yield f".global {name}"
        if home == "SHN_COMMON":
            yield f".comm {name}, {symbol['st_size']}, {symbol['st_value']}"
        elif home == "SHN_ABS":
            yield f".set {name}, {symbol['st_value']}"
        elif home in self._sections:
            self._labels[home, symbol["st_value"]].append(name)
            if kind := _TYPES.get(info["type"]):
                yield f".type {name}, {kind}"

    def _heading(self, section: Any) -> list[str]:
        bits = section["sh_flags"]
        flags = "".join(flag for flag, name in _FLAGS.items() if bits & getattr(SH_FLAGS, name))
        kind = section["sh_type"].removeprefix("SHT_").lower()
        return [
            f'.section {section.name}, "{flags}", @{kind}',
            f".balign {max(section['sh_addralign'], 1)}",
        ]

    def _label(self, place: Place) -> str:
        if not self._labels[place]:
            self._labels[place].append(f".L{next(self._numbers)}")
        return self._labels[place][0]

    def _refers_to(self, relocation: Any) -> str:
        """In code, a label takes the place of any offset, since instructions will be added."""
        symbol, addend = self._symbols[relocation["r_info_sym"]], relocation["r_addend"]
        home, name = symbol["st_shndx"], self._name(symbol)
        if home in self._sections:
            place = home, symbol["st_value"] + addend
            if addend and (self._sections[home].name, place[1]) in self._dumped:
                return self._label(place)
            if not _NAME.fullmatch(name):
                name = self._label((home, symbol["st_value"]))
        return f"{name}{addend:+}" if addend and name else name or str(addend)

    def _refuse(self, place: Place, what: str) -> TesseraError:
        section = self._sections[place[0]].name
        dumped = self._dumped.get((section, place[1]))
        where = dumped.place if dumped else f"{section} of {self._path.name}"
        return TesseraError(f"cannot rewrite {where}: {what}")

    def _word(self, place: Place) -> str:
        by_type = {each["r_info_type"]: self._refers_to(each) for each in self._relocations[place]}
        if set(by_type) == {_WORD}:
            return by_type[_WORD]
        if set(by_type) == {_ADD, _SUB}:
            return f"{by_type[_ADD]} - ({by_type[_SUB]})"
        raise self._refuse(place, f"it has a relocation of type {min(by_type)}")

    def _instructions(self, number: int) -> Iterator[tuple[int, Line | None]]:
        """Yield each by its offset, and None for one that is dropped or part of the one before."""
        section, skip = self._sections[number], 0
        for at in range(0, section["sh_size"], 4):
            if not (dumped := self._dumped.get((section.name, at))):
                continue
            relocations = {each["r_info_type"]: each for each in self._relocations[number, at]}
            if padding := relocations.pop(_ALIGN, None):
                skip = at + padding["r_addend"]
                self._alignments[number, at] = 1 << padding["r_addend"].bit_length()
            if at < skip:
                yield at, None
                continue
            kind, relocation = next(iter(relocations.items()), (None, None))
            if kind in _CALLS:
                skip = at + 8
                yield at, self._call((number, at), dumped, self._refers_to(relocation))
            else:
                yield at, self._line((number, at), dumped, kind, relocation)

    def _word_at(self, number: int, at: int) -> int:
        return int.from_bytes(self._contents[number][at : at + 4], "little")

    def _call(self, place: Place, dumped: _Dumped, target: str) -> Line:
        link = decoding.registers(self._word_at(place[0], place[1] + 4))[RD]
        kind = decoding.linking(link)
        text = {Kind.CALL: "call ", Kind.JUMP: "tail "}.get(kind, "call {0}, ") + target
        return Line(Step(text, Shape(kind, (1, 0, 0)), dumped.place, target=target), (link, 0, 0))

    def _line(self, place: Place, dumped: _Dumped, kind: int | None, relocation: Any) -> Line:
        word = self._word_at(*place)
        shape, registers = decoding.shape(word), decoding.registers(word)
        text = custom_instruction(word) or dumped.text
        if place in self._published:
            text = text.replace("xor", "b_publish", 1)
        if text.startswith("."):
            text = f".insn 4, {word:#010x}"
        roles = (RS2, RS1) if shape.kind is Kind.STORE else (RD, RS1, RS2)
        named = [role for role in roles if shape.widths[role]]
        if named:
            text = _REGISTER.sub(lambda _: f"{{{named.pop(0)}}}", text, len(named))
        if shape.kind.movable and shape.widths[RD] and registers[RD] == SP:
            shape = replace(shape, kind=Kind.FIXED)
        step = Step(text, shape, dumped.place)
        if word & 0x7F in (0x63, 0x6F):
            relative = place[0], place[1] + decoding.offset(word)
            step.target = self._refers_to(relocation) if kind else self._label(relative)
            step.text = f"{text.rpartition(' ')[0]} {step.target}"
        elif kind:
            step.text, step.address = self._relocated(place, text, kind, relocation)
        elif word & 0x7F == 0x17:
            raise self._refuse(place, "it computes where to jump")
        elif shape.size:
            step.offset = decoding.offset(word)
        return Line(step, registers)

    def _relocated(self, place: Place, text: str, kind: int, relocation: Any) -> tuple[str, str]:
        if kind in _PCREL_LO:
            label = self._symbols[relocation["r_info_sym"]]
            relocation = self._relocations[label["st_shndx"], label["st_value"]][-1]
        address = self._refers_to(relocation)
        if kind == _TPREL_ADD:
            return f"{text}, %tprel_add({address})", address
        if kind not in _MODIFIERS:
            raise self._refuse(place, f"it has a relocation of type {kind}")
        operand = f"%{_MODIFIERS[kind]}({address})"
        return _NUMBER.sub(operand, text.replace("auipc", "lui"), 1), address

    def _blocks(
        self, number: int, lines: Mapping[int, Line | None], words: Mapping[Place, str]
    ) -> list[Block]:
        size, blocks, at = self._sections[number]["sh_size"], [Block()], 0
        while True:
            line, last = lines.get(at), blocks[-1]
            labels = self._labels.get((number, at), [])
            mixed = last.data if at in lines else last.lines
            if labels or mixed or (last.lines and last.ending.ends_block):
                blocks.append(last := Block(list(labels)))
            if at >= size:
                break
            if alignment := self._alignments.get((number, at)):
                blocks += [Block(data=[f".balign {alignment}"]), last := Block()]
            if at in lines:
                last.lines += [line] if line else []
                at += 4
            elif (number, at) in words:
                last.data.append(f".word {words[number, at]}")
                at += 4
            else:
                end = at + 1
                while end < size and not (
                    end in lines or (number, end) in words or self._labels.get((number, end))
                ):
                    end += 1
                last.data += _bytes(self._contents[number][at:end])
                at = end
        for block in blocks:
            block.name_operands()
        return [block for block in blocks if block.labels or block.lines or block.data]


def _bytes(data: bytes) -> list[str]:
    if not any(data):
        return [f".zero {len(data)}"]
    rows = (data[at : at + _BYTES_IN_LINE] for at in range(0, len(data), _BYTES_IN_LINE))
    return [f".byte {', '.join(f'{byte:#04x}' for byte in row)}" for row in rows]
