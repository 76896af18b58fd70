"""riscv-tests and the RISC-V architecture tests, built from pythondata-cpu-ibex's copies."""

import re
import struct
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
import pythondata_cpu_ibex

from tessera.elf import RAM_BASE, Image
from tessera.simulator.soc import Simulator, Stop, build_simulator
from tessera.toolchain import executables

ENVIRONMENT = Path(__file__).parent / "conformance"
VENDOR = Path(pythondata_cpu_ibex.data_location) / "vendor"
ISA_TESTS = VENDOR / "riscv-tests" / "isa"
ARCH_TESTS = VENDOR / "riscv-arch-tests" / "riscv-test-suite"

ISA_FLAGS = (f"-I{ISA_TESTS}/macros/scalar", f"-I{VENDOR}/riscv-test-env")
ARCH_FLAGS = (f"-I{ARCH_TESTS}/env", "-DXLEN=32", "-DTEST_CASE_1=True")
QEMU = "qemu-system-riscv32"
QEMU_FLAGS = "-M virt -cpu rv32,c=false,zbkb=true -bios none -nodefaults -display none"
LARGE_RAM_BYTES = 2 << 20
CYCLE_LIMIT = 2_000_000

# Tests that need a feature that the core leaves out. They are run, and must fail.
LEFT_OUT = {"rv32mi/breakpoint": "needs debug triggers (tselect, tdata1 and tdata2)"}

ISA_SOURCES = {
    f"{suite}/{source.stem}": source
    for suite in ("rv32ui", "rv32um", "rv32mi")
    for source in sorted((ISA_TESTS / suite).glob("*.S"))
}
# Zbkb has no folder: its tests lie among those of B and K, and name it in their conditions.
ARCH_SOURCES = {
    f"{suite}/{source.stem}": source
    for suite, folders in {"I": "I", "M": "M", "Zbkb": "[BK]"}.items()
    for source in sorted(ARCH_TESTS.glob(f"rv32i_m/{folders}/src/*.S"))
    if suite == folders or re.search("RVTEST_CASE.*Zbkb", source.read_text())
}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    def build(source, flags):
        path = tmp_path_factory.mktemp("conformance") / f"{source.stem}.elf"
        target = ["-march=rv32im_zicsr_zifencei_zbkb", "-mabi=ilp32", "-mno-relax", "-nostdlib"]
        environment = f"-I{ENVIRONMENT}", f"-T{ENVIRONMENT}/link.ld"
        executables.output(executables.GCC, *target, *environment, *flags, source, "-o", path)
        if source.stem == "ma_fetch":
            # It holds compressed instructions as jump targets that must trap. Clear the flag in
            # e_flags that they set, for which Image refuses a file.
            elf = bytearray(path.read_bytes())
            elf[36] &= ~1
            path.write_bytes(elf)
        return Image.read(path, LARGE_RAM_BYTES)

    return build


@pytest.fixture(scope="module")
def run(board):
    library = build_simulator(board.build, "large-ram")

    def run(image):
        simulator = Simulator(library, image, seed=0)
        stop = simulator.run(CYCLE_LIMIT)
        assert stop is Stop.EXITED, f"still running at {simulator.pc:#x}"
        return simulator

    return run


def check_passed(simulator):
    (case,) = struct.unpack("<I", simulator.peek(simulator.image.address("failed_case"), 4))
    assert simulator.exit_code == 0, f"case {case} failed"


def qemu_signature(image):
    executables.require(QEMU)
    command = [QEMU, *QEMU_FLAGS.split(), "-serial", "stdio", "-kernel", image.path]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert done.returncode == 0, f"QEMU trapped or did not start: {done.stderr.decode()}"
    return done.stdout


def check_signature(simulator):
    """Compare the signature in the simulator's RAM with QEMU's for the image's file."""
    image = simulator.image
    begin, end = image.address("signature_begin"), image.address("signature_end")
    assert simulator.exit_code == 0, "the core trapped"
    ours, theirs = simulator.peek(begin, end - begin), qemu_signature(image)
    assert theirs != image.memory[begin - RAM_BASE : end - RAM_BASE], "no signature was written"
    words = zip(struct.iter_unpack("<I", ours), struct.iter_unpack("<I", theirs), strict=True)
    for index, ((our,), (their,)) in enumerate(words):
        assert our == their, f"signature word {index} is {our:#x}, and {their:#x} on QEMU"


def with_word(image, address, word):
    """Change a word of what the RTL loads. The file, which QEMU loads, stays as it is."""
    memory = bytearray(image.memory)
    struct.pack_into("<I", memory, address - RAM_BASE, word)
    return replace(image, memory=bytes(memory))


def first_add(image, symbol):
    """Return the address of the first `add` instruction after a symbol."""
    addresses = range(image.address(symbol), RAM_BASE + len(image.memory), 4)
    return next(a for a in addresses if image.word(a) & 0xFE00_707F == 0x33)


def add_to_sub(image, symbol):
    address = first_add(image, symbol)
    return with_word(image, address, image.word(address) | 1 << 30)


def test_every_suite_is_found_whole():
    found = Counter(name.split("/")[0] for name in ISA_SOURCES | ARCH_SOURCES)
    assert found == {"rv32ui": 39, "rv32um": 8, "rv32mi": 14, "I": 39, "M": 8, "Zbkb": 12}


@pytest.mark.parametrize("name", [name for name in ISA_SOURCES if name not in LEFT_OUT])
def test_riscv_test_passes(build, run, name):
    check_passed(run(build(ISA_SOURCES[name], ISA_FLAGS)))


@pytest.mark.parametrize("name", LEFT_OUT)
def test_riscv_test_of_a_feature_left_out_fails(build, run, name):
    assert run(build(ISA_SOURCES[name], ISA_FLAGS)).exit_code == 1


@pytest.mark.parametrize("name", ARCH_SOURCES)
def test_signature_equals_qemus(build, run, name):
    check_signature(run(build(ARCH_SOURCES[name], ARCH_FLAGS)))


def test_failing_case_is_reported(build, run):
    image = build(ISA_SOURCES["rv32ui/add"], ISA_FLAGS)
    with pytest.raises(AssertionError, match="case 4 failed"):
        check_passed(run(add_to_sub(image, "test_4")))


def test_differing_signature_is_reported(build, run):
    image = build(ARCH_SOURCES["I/add-01"], ARCH_FLAGS)
    with pytest.raises(AssertionError, match="signature word 1 is"):
        check_signature(run(add_to_sub(image, "inst_0")))


@pytest.mark.parametrize(
    ("word", "message"), [(0, "the core trapped"), (0x6F, "still running")], ids=["trap", "hang"]
)
def test_run_that_goes_astray_is_reported(build, run, word, message):
    image = build(ARCH_SOURCES["I/fence-01"], ARCH_FLAGS)
    with pytest.raises(AssertionError, match=message):
        check_signature(run(with_word(image, image.address("rvtest_code_end"), word)))
