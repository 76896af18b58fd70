"""Random programs run on the composed cores and on their model."""

import os
import struct

import pytest

from tessera.elf import RAM_BASE
from tessera.simulator.soc import build_simulator
from tests.rtl.core.composed_model import MODES, NARROW_ACCESSES, REDUNDANT, SIMD, WIDE, Machine
from tests.rtl.core.composed_programs import COUNTERS, LOG_AREA, UNMODELLED, WIDE_FORMS, generate
from tests.rtl.core.model import BRANCHES, FORMS, MismatchError
from tests.rtl.core.tracing import EXTENSIONS, follow, run

# A longer campaign: COMPOSED_PROGRAMS=200 pytest tests/rtl/core/test_composed_programs.py
PROGRAMS = int(os.environ.get("COMPOSED_PROGRAMS", "8"))
HARTS = {"quad": 4, "dual": 2}
DUAL = pytest.param("dual", 2, marks=pytest.mark.slow)


def compare(program, harts, trace, ram):
    """Raise at the first difference; return the instructions that ran composed."""
    memory = bytearray(program.image.memory)
    if ram is None:
        raise MismatchError(f"{program.image.path} did not end; it reached {trace[-1].pc:#x}")
    memory[UNMODELLED] = ram[UNMODELLED]
    machine = Machine(memory, EXTENSIONS["no-xmask2"], harts, ram, LOG_AREA)
    try:
        follow(machine, program, trace, ram)
    except MismatchError as error:
        raise MismatchError(f"{program.image.path}: {error}") from None
    return machine.seen


def supported(mode):
    if mode == WIDE:
        return {"lw", "sw", "jal", "jalr", "lui", "auipc", *BRANCHES, *(f.name for f in WIDE_FORMS)}
    built = {f.name for f in FORMS.values() if f.extension in ("base", *EXTENSIONS["no-xmask2"])}
    return built - {"ecall", "ebreak", "mret"} - (NARROW_ACCESSES if mode == SIMD else set())


@pytest.mark.parametrize("name", MODES)
@pytest.mark.parametrize(("config", "lanes"), [("quad", 2), ("quad", 4), DUAL])
def test_the_composed_cores_agree_with_the_model(board, config, lanes, name):
    library, harts, seen = build_simulator(board.build, config), HARTS[config], set()
    for seed in range(PROGRAMS):
        contenders = range(lanes, harts) if seed % 2 else ()
        label = f"{config}-{name}{lanes}-{seed}"
        program = generate(label, MODES[name], lanes, contenders, seed % 4 > 1, sweep=seed == 0)
        trace, ram = run(library, program, seed)
        seen |= compare(program, harts, trace, ram)
        for hart in contenders:
            *counts, rounds = struct.unpack_from("<5I", ram, COUNTERS - RAM_BASE + 32 * hart)
            assert rounds > trace[-1].cycle // 100, f"hart {hart} starved"
            assert set(counts) <= {rounds - 1, rounds}, f"hart {hart} lost a write"
    assert supported(MODES[name]) <= seen


class TestTheComparisonFails:
    def outcome(self, board, mode):
        program = generate(0, mode, 4)
        trace, ram = run(build_simulator(board.build, "quad"), program, 0)
        compare(program, 4, trace, ram)
        return program, trace, bytearray(ram)

    @pytest.mark.parametrize("mode", [WIDE, SIMD, REDUNDANT])
    def test_on_a_wrong_bit_in_the_top_lane(self, board, mode):
        program, trace, ram = self.outcome(board, mode)
        last = len(ram[: LOG_AREA.stop - RAM_BASE].rstrip(b"\0")) - 1
        ram[last | 15] ^= 1
        with pytest.raises(MismatchError, match="of lane 3"):
            compare(program, 4, trace, ram)

    def test_on_a_program_that_hangs(self, board):
        program, trace, _ = self.outcome(board, WIDE)
        with pytest.raises(MismatchError, match="did not end"):
            compare(program, 4, trace, None)
