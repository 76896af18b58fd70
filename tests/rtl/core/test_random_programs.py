"""Random programs run on the RTL and on the model in lockstep."""

import os

import pytest

from tessera.elf import RAM_BASE
from tessera.simulator.soc import build_simulator
from tests.rtl.core.model import FORMS, Cause, MismatchError, Model, decode
from tests.rtl.core.random_programs import ALL_EXTENSIONS, DATA, generate
from tests.rtl.core.tracing import EXTENSIONS, follow, run

# A longer campaign: RANDOM_PROGRAMS=1000 pytest tests/rtl/core/test_random_programs.py
PROGRAMS = int(os.environ.get("RANDOM_PROGRAMS", "40"))


def compare(program, config, trace, ram):
    """Raise at the first difference; return the instructions and the trap causes that occurred."""
    return follow(Model(program.image.memory, EXTENSIONS[config]), program, trace, ram)


@pytest.mark.parametrize("config", EXTENSIONS)
def test_the_core_agrees_with_the_model(board, config):
    library, seen = build_simulator(board.build, config), set()
    for seed in range(PROGRAMS if config == "default" else PROGRAMS // 4):
        program = generate(f"{config}-{seed}")
        seen |= compare(program, config, *run(library, program, seed))
    built_in = {f.name for f in FORMS.values() if f.extension in ("base", *EXTENSIONS[config])}
    assert seen == built_in - {"ecall", "ebreak"} | set(Cause)


def test_a_seed_settles_the_program():
    assert generate(1) == generate(1)
    assert generate(1).image.memory != generate(2).image.memory


class TestTheComparisonFails:
    @pytest.fixture(autouse=True)
    def _run(self, board):
        self.program = generate(0)
        self.trace, self.ram = run(build_simulator(board.build), self.program, 0)
        compare(self.program, "default", self.trace, self.ram)

    def assert_fails(self, phrase, config="default"):
        with pytest.raises(MismatchError, match=phrase):
            compare(self.program, config, self.trace, self.ram)

    def records(self, name):
        """The records in which an instruction wrote an even register."""
        return [
            record
            for record in self.trace
            if decode(record.word, ALL_EXTENSIONS) is FORMS[name]
            and any(r and r % 2 == 0 for r in record.writes())
        ]

    @pytest.mark.parametrize(
        ("name", "part"),
        [
            *(("addi", part) for part in ("pc", "word", "trapped", "destination", "even")),
            ("mask.b.and", "even"),
            ("mask.b.and", "odd"),
        ],
    )
    def test_on_one_wrong_bit(self, name, part):
        record = self.records(name)[0]
        setattr(record, part, getattr(record, part) ^ 1)
        self.assert_fails(f"cycle {record.cycle}, {name}")

    def test_on_a_random_word_used_twice(self):
        first, second, *_ = self.records("mask.b.mask")
        second.odd = first.odd
        self.assert_fails("not fresh")

    def test_on_a_wrong_byte_in_ram(self):
        self.ram = bytearray(self.ram)
        self.ram[DATA - RAM_BASE] ^= 1
        self.assert_fails(f"RAM differs at {DATA:#x}")

    def test_on_a_trace_that_stops_early(self):
        del self.trace[100:]
        self.assert_fails("did not end")

    def test_on_an_extension_that_should_be_absent(self):
        self.assert_fails("model .* trap", config="base")
