"""A build follows the content of what it reads, whatever the times of the files say."""

import os
import shutil
import subprocess

import pytest

from tessera.elf import RAM_BASE, Image
from tessera.firmware import images
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import executables, verilator
from tessera.toolchain.make import Make
from tests.support.benches import SIMULATORS
from tests.support.helpers import run_own_makefile, write_files

PROGRAM = {
    "main.S": """
        #include "a header.h"
        #if __has_include("optional.h")
        #include "optional.h"
        #endif
        .include "function.inc"
        .include "deep/word.inc"
        .global main, values
        main: la a0, values
              ret
        values: .byte HEADER, WORD, SHADOWED
                .incbin "table.bin"
    """,
    "a header.h": '#define HEADER 1\n#define SHADOWED 3\n#include "soc.h"\n',
    "deep/word.inc": ".set WORD, 2\n",
    "table.bin": "\4",
}


def backdate(folder, files):
    for name in write_files(folder, files).rglob("*"):
        if str(name.relative_to(folder)) in files:
            os.utime(name, (1, 1))


def values(image):
    return list(image.memory[image.address("values") - RAM_BASE :][:4])


def wrap(program, folder, script, monkeypatch):
    """Put a script before a program on the PATH. It ends by running the real one."""
    text = f'#!/bin/sh\n{script}\nexec {shutil.which(program)} "$@"\n'
    (write_files(folder, {program: text}) / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"a header.h": "#define HEADER 9\n#define SHADOWED 3\n"}, [9, 2, 3, 4]),
        ({"deep/word.inc": ".set WORD, 9\n"}, [1, 9, 3, 4]),
        ({"table.bin": "\7"}, [1, 2, 3, 7]),
        ({"main.S": PROGRAM["main.S"].replace("HEADER, ", "9, ")}, [9, 2, 3, 4]),
        ({"soc.h": "#undef SHADOWED\n#define SHADOWED 9\n"}, [1, 2, 9, 4]),
        ({"optional.h": "#undef SHADOWED\n#define SHADOWED 9\n"}, [1, 2, 9, 4]),
    ],
)
def test_an_older_or_a_new_file_counts(board, tmp_path, change, expected):
    source = write_files(tmp_path, PROGRAM) / "main.S"
    assert values(images.build_program(board.build, source)) == [1, 2, 3, 4]
    backdate(tmp_path, change)
    assert values(images.build_program(board.build, source)) == expected


def test_nothing_is_built_twice_and_a_deleted_include_is_missed(board, tmp_path):
    source = write_files(tmp_path, PROGRAM) / "main.S"
    times = [images.build_program(board.build, source).path.stat().st_mtime_ns for _ in range(2)]
    assert times[0] == times[1]
    (tmp_path / "deep/word.inc").unlink()
    for _ in range(2):
        with pytest.raises(TesseraError, match=r"word\.inc"):
            images.build_program(board.build, source)


def test_a_file_that_changes_while_it_is_compiled(board, tmp_path, monkeypatch):
    source = write_files(tmp_path, PROGRAM) / "main.S"
    gcc, table = shutil.which(executables.GCC), tmp_path / "table.bin"
    edit = f'{gcc} "$@"; printf "\\7" > {table}; touch -t 200001010000 {table}; exit'
    wrap(executables.GCC, tmp_path / "bin", f'case "$*" in *main.S) {edit};; esac', monkeypatch)
    assert [values(images.build_program(board.build, source))[3] for _ in range(2)] == [4, 7]


def test_a_makefile_of_ones_own(tmp_path, monkeypatch):
    makefile = f"SOURCES := main.S\nLDLIBS := extra.ld\ninclude {ROOT}/bsp/firmware.mk\n"
    makefile += "table.bin: table.txt\n\tcp $< $@\n"
    write_files(
        tmp_path, {"table.txt": "\4", **PROGRAM, "Makefile": makefile, "extra.ld": "x = 1;"}
    )

    def built():
        run_own_makefile(tmp_path)
        return Image.read(tmp_path / "firmware.elf")

    built()
    backdate(tmp_path, {"deep/word.inc": ".set WORD, 9\n"})
    assert values(built()) == [1, 9, 3, 4]
    write_files(tmp_path, {"table.txt": "\7"})
    assert values(built()) == [1, 9, 3, 7]
    backdate(tmp_path, {"extra.ld": "values = main;"})
    image = built()
    assert image.address("values") == image.address("main")
    backdate(tmp_path, {"extra.ld": "x = 1;"})
    newer = 'case "$*" in *--version) echo gcc 99; exit;; esac; set -- "$@" -Wa,-defsym,newer=1'
    wrap(executables.GCC, tmp_path / "bin", newer, monkeypatch)
    built()
    symbols = executables.output(executables.TARGET + "nm", tmp_path / "objects/main.S.o")
    assert "newer" in symbols


@pytest.fixture
def tree(tmp_path):
    for folder in ("bsp", "sim"):
        shutil.copytree(ROOT / folder, tmp_path / "tree" / folder)
    return tmp_path / "tree"


def test_the_boot_rom(tree, tmp_path):
    def contents():
        Make("bsp/boot/boot.mk", tmp_path / "build", links={"tessera": tree}).run("Building")
        return (tmp_path / "build/boot_contents.sv").read_text()

    first = contents()
    backdate(tree, {"bsp/boot/boot.h": (tree / "bsp/boot/boot.h").read_text() + "nop\n"})
    assert contents() != first


def test_the_gate_engine(tree, tmp_path, monkeypatch):
    compiler = 'while [ $# -gt 1 ]; do [ "$1" = -o ] && date +%s%N > "$2"; shift; done; exit 0'
    wrap("g++", tmp_path / "bin", compiler, monkeypatch)

    def engine():
        Make("sim/gates/gates.mk", tmp_path / "build", links={"tessera": tree}).run("Building")
        return (tmp_path / "build/gates.so").read_text()

    first = engine()
    (tree / "sim/gates/chip.h").touch()
    assert engine() == first
    backdate(tree, {"sim/gates/chip.h": ""})
    assert engine() != first


def test_a_verilated_design(tmp_path, monkeypatch):
    design = "module top (output logic [7:0] y); assign y = {}; endmodule\n"
    main = '#include "Vtop.h"\nint main() { Vtop top; top.eval(); return top.y; }\n'
    write_files(tmp_path, {"top.sv": design.format(1), "main.cpp": main})
    program = tmp_path / "random_circuits"

    def built():
        verilator.build("it", "tests/support/random_circuits.mk", tmp_path, SIMULATORS)
        return subprocess.run([program]).returncode, program.stat().st_mtime_ns

    first = built()
    (tmp_path / "top.sv").touch()
    assert built() == first
    backdate(tmp_path, {"top.sv": design.format(2)})
    assert built()[0] == 2
    wrap("verilator", tmp_path / "bin", "echo the new one ran; exit 1", monkeypatch)
    monkeypatch.setattr(executables, "version", lambda _: "Verilator 99")
    with pytest.raises(TesseraError, match="the new one ran"):
        built()
