"""Directed tests of the core: timing, legal encodings, counters and the extension CSR."""

import random
from collections import defaultdict
from itertools import pairwise, product

import pytest

from tessera.firmware.disassembly import XMASK2
from tests.rtl.core.directed import (
    EDGES,
    TABLE,
    XMASK,
    accepted,
    assemble,
    instruction,
    trace,
    whole_trace,
    written,
)


@pytest.mark.parametrize("config", ["default", "no-xmask2"])
@pytest.mark.parametrize("reader", ["nop", "mv a6, a0", "mask.b.xor a6, a4, a0"])
def test_issue_cycles_and_latencies(board, tmp_path, reader, config):
    names = [name for name in (*XMASK, "rbgsamp") if config == "default" or name not in XMASK2]
    lines = [
        f"fence.i; nop; nop; nop; case{i}: {instruction(n)}; {reader}" for i, n in enumerate(names)
    ]
    image = assemble(tmp_path, lines)
    at = {record.pc: record.cycle for record in trace(board, image, config)}
    cases = {name: image.address(f"case{i}") for i, name in enumerate(names)}
    late = reader != "nop"
    detached = config == "default" and not late
    expected = dict.fromkeys(names, 1)
    expected |= dict.fromkeys(("mask.b.and", "mask.b.ior", "mask.f.mul"), 1 + late)
    expected |= dict.fromkeys(("mask.b.add", "mask.b.sub", "mask.a2b"), 1 if detached else 5 + late)
    expected["mask.b2a"] = 7 + late
    if config == "default":
        expected |= dict.fromkeys(("mask.b.andn", "mask.f.sqrmul"), 1 + late)
        expected |= dict.fromkeys(("mask.b.add2", "mask.b.sub2"), 1 if detached else 5)
    assert {name: at[pc + 4] - at[pc - 4] - 1 for name, pc in cases.items()} == expected


@pytest.mark.parametrize(
    ("following", "cycles"),
    [
        (["nop"] * 3, 3),
        (["nop"] * 4, 5),
        (["mask.b.xorror a6, a2, a4, 1", "lw t1, -4(sp)", "rbgsamp t3"], 3),
        (["mask.b.add a6, a2, a4"], 5),
        (["mask.f.mul a6, a2, a4"], 5),
        (["li a1, 0"], 5),
        (["rdcycle a6"], 5),
    ],
)
def test_what_runs_beside_an_addition(board, tmp_path, following, cycles):
    first, *_, last = trace(board, assemble(tmp_path, ["mask.b.add a0, a2, a4", *following]))
    assert last.cycle - first.cycle == cycles


def data_dependent(board, folder, instructions):
    """Name the instructions that take different times on different values of a2 to a5."""
    generator = random.Random(1)
    rows = [(x, 0, y, 0) for x, y in product(EDGES, repeat=2)]
    rows += [(x, x, x, x) for x in EDGES]
    rows += [[generator.getrandbits(32) for _ in range(4)] for _ in range(16)]
    lines = [".data", "rows:", *(f".word {', '.join(map(str, row))}" for row in rows), "last:"]
    lines += [".text", "la s0, rows", "la s1, last", "again:"]
    lines += [f"lw a{2 + i}, {4 * i}(s0)" for i in range(4)]
    lines += [f"case{i}: {text}; 1: mv a6, a0" for i, text in enumerate(instructions)]
    image = assemble(folder, [*lines, "addi s0, s0, 16", "bne s0, s1, again"])
    records = trace(board, image)
    assert not any(record.trapped for record in records)
    gaps = defaultdict(list)
    for before, record in pairwise(records):
        gaps[record.pc].append(record.cycle - before.cycle)
    found = []
    for i, text in enumerate(instructions):
        pc = image.address(f"case{i}")
        assert len(gaps[pc]) == len(gaps[pc + 4]) == len(rows)
        if len(set(zip(gaps[pc], gaps[pc + 4], strict=True))) > 1:
            found.append(text)
    return found


def test_no_duration_depends_on_data(board, tmp_path):
    binary = "add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div divu rem remu"
    binary += " rol ror andn orn xnor pack packh"
    immediate = "addi slti sltiu xori ori andi slli srli srai rori"
    unary = "rev8 brev8 zip unzip"
    instructions = [f"{name} a0, a2, a4" for name in binary.split()]
    instructions += [f"{name} a0, a2, 7" for name in immediate.split()]
    instructions += [f"{name} a0, a2" for name in unary.split()]
    instructions += [f"{name} a2, -4(sp)" for name in ("sb", "sh", "sw")]
    instructions += [f"{name} a0, -4(sp)" for name in ("lb", "lbu", "lh", "lhu", "lw")]
    instructions += ["csrrw a0, mscratch, a2", *map(instruction, [*XMASK, "rbgsamp"])]
    assert data_dependent(board, tmp_path, instructions) == []


def test_a_branch_on_data_is_noticed(board, tmp_path):
    branch = "beq a2, a4, 1f"
    assert data_dependent(board, tmp_path, ["div a0, a2, a4", branch]) == [branch]


def specified(words, names):
    """Select the words that encode one of the named instructions."""
    forms = defaultdict(set)
    for name in names:
        base, kinds = TABLE[name]
        fields = list(zip(kinds, (7, 15, 20, 25), strict=False))
        if kinds[-1] == "S":
            at = fields.pop()[1]
            bases = [base | n << at for n in ((1, 2, 3) if name == "mask.f.sqrmul" else (1, 2))]
        else:
            bases = [base]
        forms[sum((30 if kind == "P" else 31) << at for kind, at in fields)].update(bases)
    return {word for free, bases in forms.items() for word in words if word & ~free in bases}


@pytest.fixture(scope="module")
def sweep():
    """Every funct7, rs2 and funct3, each with an odd and an even rs1 and rd, chosen at random."""
    generator = random.Random(2)
    pairs = 30 << 15 | 30 << 7
    return [
        top << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | 0x5B | generator.getrandbits(20) & pairs
        for top, rs1, funct3, rd in product(range(4096), range(2), range(8), range(2))
    ]


def test_exactly_the_specified_words_are_legal(board, tmp_path, sweep):
    legal = accepted(board, tmp_path, sweep)
    assert legal == specified(sweep, XMASK)
    # Nine forms read two pairs, three shift, four have a single register, and six are unary.
    # Xmask2 has two that rotate, three squarings, five more on two pairs, and four zips.
    assert len(legal) == 9 * 16 + 3 * 32 + 4 * 2 + 6 + (2 * 32 + 3 + 5) * 16 + 4


@pytest.mark.parametrize(
    ("config", "missing"),
    [("base", "mask."), ("no-field", "mask.f."), ("no-xmask2", tuple(XMASK2))],
)
def test_instructions_that_are_not_built_in_trap(board, tmp_path, sweep, config, missing):
    words = sorted(specified(sweep, XMASK))
    present = [name for name in XMASK if not name.startswith(missing)]
    assert accepted(board, tmp_path, words, config) == specified(words, present)


@pytest.mark.parametrize(
    ("config", "extensions"),
    [("default", 0x41F), ("no-xmask2", 0x1F), ("no-field", 0x41D), ("base", 0)],
)
def test_the_extension_csr_tells_what_is_built_in(board, tmp_path, config, extensions):
    lines = ["csrr a0, 0xfc0", "rbgsamp a0", "csrr a0, 0x7c2"]
    lines += [f"csrw {csr}, a0" for csr in ("0xfc0", "0xfc1", "cycle", "instret")]
    read, sample, switch, *writes = trace(board, assemble(tmp_path, lines), config)
    assert read.writes() == {10: extensions}
    assert sample.trapped == switch.trapped == (config == "base")
    assert [write.trapped for write in writes] == [1] * 4


def test_counters_follow_the_cycles_and_the_retired_instructions(board, tmp_path):
    work = ["nop", "div a0, a2, a4", "lw a0, -4(sp)", "j 1f; nop; 1:", "ecall", "lw a0, 1(sp)"]
    lines = [f"{text}; rdcycle s2; rdinstret s3" for text in (*work, *map(instruction, XMASK))]
    records = whole_trace(board, assemble(tmp_path, lines))
    retired = [record for record in records if not record.trapped]
    assert len(records) - len(retired) == 2
    counters = [(i, r) for i, r in enumerate(retired) if r.word & 0x7F == 0x73]
    cycles = [r.cycle - r.writes()[18] for _, r in counters if 18 in r.writes()]
    counts = [i - r.writes()[19] for i, r in counters if 19 in r.writes()]
    assert cycles == [cycles[0]] * len(lines)
    assert counts == [0] * len(lines)


@pytest.mark.parametrize("counter", ["cycle", "instret"])
def test_counters_carry_into_their_upper_halves(board, tmp_path, counter):
    lines = [f"csrwi m{counter}h, 5", "li a1, -4", f"csrw m{counter}, a1", f"rd{counter}h a0"]
    lines += [*["nop"] * 4, f"rd{counter}h a0", f"rd{counter} a0"]
    assert written(trace(board, assemble(tmp_path, lines)), 10) == [5, 6, 2]
