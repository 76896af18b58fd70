"""Fault campaigns, on programs so small that each outcome can be worked out by hand."""

import json
import re
from dataclasses import replace

import numpy as np
import phoenixAES
import pytest

from tessera import inject_faults
from tessera.campaign.runner import Runner
from tessera.faults import campaign as campaigns
from tessera.faults import models
from tessera.faults.campaign import FaultCampaign
from tessera.faults.injector import FINISHED, HUNG, REJOINED, TRAPPED, Injection
from tessera.faults.reference import FaultOutcome, Reference
from tessera.firmware import catalog
from tessera.gates.build import build_netlist
from tessera.results.faults import wilson
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tests.support.cluster import batches_started, cluster  # noqa: F401
from tests.support.helpers import (
    assert_bad_verdict,
    assert_refused,
    options_of,
    private_build,
    tessera,
)
from tests.support.implementations import select
from tests.support.tiny_programs import RETURN, every_fault, inject, lines, text_at, write_program

# Each comment says what comes of skipping its line.
OUTCOMES = """
    li t0, 9          # no effect
    li t2, 9          # no effect
    li t3, 9          # no effect
    li t1, 1          # no effect
    li t1, 0          # hang
1:  bnez t1, 1b       # no effect
    lw t0, 0(a1)      # detected changed
    lw t2, 0(a1)      # detected unchanged
    sub t3, t0, t2    # detected unchanged
    sw t0, 0(a0)      # undetected wrong
    snez a0, t3       # detected unchanged
    ret               # trap
"""

# Each comment is the second output word without its line. The first is x.
PIPELINE = """
    lw t0, 0(a1); sw t0, 0(a0); li t1, 0; li t2, 0; li t3, 2; li t4, 7; li t5, 100; li t6, 1
1:  addi t1, t1, 1
    addi t3, t3, -1
    bnez t3, 1b       # 1 + 14 + 700 + x, 2 + 14 + 700 + x
    j 2f              # 2 + 1000 + 14 + 700 + x
    addi t1, t1, 1000
2:  div t6, t5, t4    # 2 + 1 + 700 + x
    add t1, t1, t6    # 2 + 700 + x
    mul t5, t5, t4    # 2 + 14 + 100 + x
    add t1, t1, t5    # 2 + 14 + x
    lw t2, 0(a1)      # 2 + 14 + 700
    add t1, t1, t2    # 2 + 14 + 700
    sw t1, 4(a0)
"""
SUM = "x, 2 + 14 + 700 + x"


@pytest.fixture(scope="module")
def program(board, tmp_path_factory):
    def build(body, model="x"):
        (tiny,) = select(None, [write_program(tmp_path_factory.mktemp("p"), body, model)])
        return Reference(board, tiny, tiny.cipher.operation("run"))

    return build


@pytest.fixture(scope="module")
def checked(program):
    return program(OUTCOMES)


@pytest.fixture(scope="module")
def pipeline(program):
    return program(PIPELINE + RETURN, SUM)


@pytest.fixture
def command(tmp_path):
    """Run `tessera faults`, and return the process with its results."""
    build = private_build(tmp_path)

    def run(*options):
        done, path = tessera("faults", *options, "--workers=1", build=build), build / "verilator"
        stored = path / "faults.json"
        done.results = json.loads(stored.read_text())["results"] if stored.exists() else []
        done.folder = path
        return done

    return run


def replay(reference, run, **options):
    folder = reference.implementation.folder.parent
    return inject_faults(folder=folder, replay=run, **options, **options_of(reference.board))


def input_word(reference):
    return int.from_bytes(reference.inputs["x"], "little")


def test_each_outcome(checked):
    found = []
    for fault in every_fault(checked, "skip"):
        ending, outcome, _ = inject(checked, fault)
        crash = {TRAPPED: "trap", HUNG: "hang"}.get(ending)
        assert (outcome is FaultOutcome.CRASHED) == bool(crash)
        found.append(crash or outcome.name.lower().replace("_", " "))
    assert found == re.findall("# (.*)", OUTCOMES)


def test_a_skip_takes_out_one_execution_of_one_instruction(pipeline):
    text, x, found = lines(pipeline), input_word(pipeline), {}
    for fault in every_fault(pipeline, "skip"):
        if "#" in (line := text[fault.instruction]):
            found.setdefault(line, []).append(inject(pipeline, fault)[2][1])
    assert len(found) == PIPELINE.count("#")
    for line, words in found.items():
        assert words == eval(f"[{line.split('#')[1]}]", {"x": x}), line


def test_the_command_counts_blames_and_replays(command, tmp_path):
    folder = f"--with={write_program(tmp_path, OUTCOMES)}"
    done = command(folder)
    assert_bad_verdict(done, "wrong outputs went undetected in tiny/plain")
    (result,) = done.results
    counts = "injections no_effect detected detected_unchanged crashed undetected_wrong"
    assert [result[field] for field in counts.split()] == [12, 5, 4, 3, 2, 1]
    assert (result["exhaustive"], result["interval"]) == (True, [1 / 12, 1 / 12])
    (place,) = result["undetected"]
    assert (place["instruction"], place["runs"]) == ("sw t0, 0(a0)", [9])
    assert text_at(place["source"]).endswith("# undetected wrong")
    assert (done.folder / result["plot"]).read_bytes().startswith(b"\x89PNG")

    waves = tmp_path / "run.vcd"
    replayed = command(folder, "--replay=9", f"--waves={waves}")
    assert "Outcome: undetected wrong" in replayed.stdout
    assert place["source"] in replayed.stdout
    header, changes = waves.read_text().split("$enddefinitions $end")
    code = re.search(r"\$var \w+ +32 (\S+) instruction_q ", header)[1]
    assert f"b{0x13:032b} {code}\n" in changes  # the program itself has no nop
    assert changes.endswith("\n")


def test_a_replay_with_waveforms_is_the_same_run(checked):
    twin = Reference(checked.board, checked.implementation, checked.operation, waves=True)
    for model in ("flip", "data"):
        both = every_fault(checked, model, 200), every_fault(twin, model, 200)
        for ours, theirs in zip(*both, strict=True):
            assert ours.what == theirs.what
            assert inject(checked, ours)[1] == inject(twin, theirs)[1]
    (result,) = replay(checked, 4)
    assert (result.replay.outcome, result.crashed, result.stored_in) == ("crashed (hang)", 1, None)


def one_field(width):
    return lambda x, word: (
        sum((x ^ word) >> n & (2**width - 1) > 0 for n in range(0, 32, width)) == 1
    )


DAMAGE = {
    "data": one_field(1),
    "bits2": lambda x, word: (x ^ word).bit_count() == 2,
    "byte": one_field(8),
    "halfword": one_field(16),
    "word": one_field(32),
    "stuck0": lambda x, word: word == 0,
    "stuck1": lambda x, word: word == 2**32 - 1,
}


def copies():
    """Copy x to each output word by another way, and store the original beside the copy."""
    ways = [
        f"{copy.format(register)}; {'nop; ' * gap}sw {register}, OUT(a0) # copy"
        for register in ("t3", "t4")
        for copy in ("mv {}, t1", "mul {}, t1, t0", "lw {}, 0(a1)")
        for gap in range(4)
    ]
    ways += [
        "mv t3, t1; sw t1, 0(a0); sw t3, OUT(a0) # copy",
        "mul t3, t1, t0; sw t1, 0(a0); sw t3, OUT(a0) # copy",
        "mv t3, t1; sub t5, t3, t1; add t5, t5, t1; sw t5, OUT(a0) # copy",
    ]
    body = "\n".join(way.replace("OUT", str(4 * n)) for n, way in enumerate(ways, 1))
    start = "mv a2, a0; mv a0, a2; li t0, 1; lw t1, 0(a1); sw t1, 0(a0)\n"
    return start + body + RETURN, ", ".join("x" * (len(ways) + 1))


@pytest.fixture(scope="module")
def copier(program):
    return program(*copies())


@pytest.mark.parametrize("model", DAMAGE)
def test_a_model_of_data_damages_the_word_as_it_says_and_no_other(copier, model):
    x, text, seen = input_word(copier), lines(copier), set()
    for fault in every_fault(copier, model, 500):
        ending, _, words = inject(copier, fault)
        assert ending in (FINISHED, REJOINED), "a pointer was struck"
        line, at = text[fault.instruction], fault.instruction
        assert copier.history.destination[at] >> 2 in (3, 14, 15)  # t1 and t3 to t5
        if "# copy" not in line or text[at - 1] == line:
            continue
        kind, operand = re.search(r"(XOR|set to) (\w+)", fault.what).groups()
        damaged = int(operand, 16) ^ x * (kind == "XOR")
        assert DAMAGE[model](x, damaged)
        own, wanted = int(re.findall(r"(\d+)\(a0\)", line)[-1]) // 4, [x] * len(words)
        wanted[own] = damaged
        if "RAM" in fault.what:  # later loads see it too
            assert (words[: own + 1], set(words)) == (wanted[: own + 1], {x, damaged})
        elif "later" in fault.what:
            assert ending == REJOINED or words in (wanted, [x] * len(words))
        else:
            assert words == wanted, (line, fault.what)
        seen.add("RAM" if "RAM" in fault.what else line)
    assert len(seen) == copies()[0].count("# copy") + 1


@pytest.mark.parametrize(("gap", "operands"), [(0, "a4, a2"), (0, "a2, a4"), (40, "a4, a2")])
def test_a_damaged_share_reaches_the_masked_unit_at_any_time(program, gap, operands):
    body = "li a2, 0; li a3, 0; lw t0, 0(a1); mv a4, t0; mv a5, t0\n"
    body += f".rept {gap}; nop; .endr; mask.b.xor a6, {operands}; xor a6, a6, a7; sw a6, 0(a0)"
    reference = program(body + RETURN, "0")
    delayed = 0
    for fault in every_fault(reference, "data", 150):
        name, _, flip, *later = fault.what.replace(",", "").split()
        if name in ("a4", "a5") and (gap == 40 or not later):
            assert inject(reference, fault)[2] == [int(flip, 16)], fault.what
            delayed += bool(later)
    assert bool(delayed) == (gap == 40)


def test_flip_has_every_flip_flop_of_the_core(checked):
    bits = models.core_bits(checked)
    names = {re.sub(r"\[[^.]*$", "", name).split(".")[-1] for name, _ in bits}
    sources = {p for d in ("core", "mask", "skiva") for p in ROOT.glob(f"rtl/{d}/*")}
    # This simulator's core is built without debug mode and the fused AND.
    rtl = "".join(p.read_text() for p in sources if not p.name.startswith(("debug_mode", "fused_")))
    targets = re.findall(r"(?:^ *|[):] +|else )(\{[^}]*\}|\w+)(?:\[[^\]]*\])* +<= ", rtl, re.M)
    assert names == set(re.findall(r"\w+", " ".join(targets)))
    assert sum("registers_q" in name for name, _ in bits) == 31 * 32
    assert sum("u_csr.cycle_q" in name for name, _ in bits) == 64
    assert sum(bool(re.search(r"u_rbg\.[abc]_q", name)) for name, _ in bits) == 288

    # Synthesis drops the few bits that are constant or unused, and the netlist has no Trivium.
    netlist = build_netlist(checked.board.build, "default")
    in_core = [nets for name, nets in netlist.signals.items() if re.match(r"u_core\..*_q\b", name)]
    kept = np.intersect1d(np.concatenate(in_core), netlist.flip_flops)
    assert 1 <= (len(bits) - 288) / len(kept) < 1.01

    cycles = checked.history.retired[-1] - checked.history.retired[0] + 1
    whole = FaultCampaign(checked, "flip", 10**9, None)
    assert (whole.exhaustive, len(whole)) == (True, cycles * len(bits))


def test_a_flip_inverts_the_bit_that_it_names(program):
    reference = program("lw t1, 0(a1); .rept 8; nop; .endr; sw t1, 0(a0)" + RETURN)
    cycle = reference.history.retired[5]
    campaign = FaultCampaign(reference, "flip", 10**9, f"{cycle}:{cycle + 1}")
    faults = [campaign.fault(number) for number in range(len(campaign))]
    t1 = [fault for fault in faults if "g_bank[0].u_bank.registers_q[3] " in fault.what]
    assert [inject(reference, f)[2] for f in t1] == [
        [input_word(reference) ^ 1 << n] for n in range(32)
    ]


def test_pc_moves_the_fetch(program):
    body = "li t0, 0; .p2align 5; .rept 16; addi t0, t0, 1; .endr; sw t0, 0(a0)"
    reference = program(body + RETURN, "16")
    first = len(reference.history.pc) - 19
    moved = {}
    for fault in every_fault(reference, "pc"):
        if fault.pokes[0][0] == reference.history.fetched[first + 5]:
            moved[int(fault.what.split()[1])] = inject(reference, fault)[2]
    # The sixth addition is at offset 0b10100. It runs, and the next fetch follows the wrong PC.
    assert [moved[bit] for bit in (2, 3, 4)] == [[17], [14], [20]]
    assert sorted(moved) == list(range(2, 17))


def test_runs_start_at_a_snapshot_and_stop_when_they_rejoin(program):
    reference = program("lw t0, 0(a1); .rept 600; li t1, 0; .endr; sw t0, 0(a0)" + RETURN)
    cycles, endings = reference.injector.cycles, []
    for fault in list(every_fault(reference, "skip"))[:-1]:
        ending, _, simulated = reference.injector.run(fault.pokes)
        assert simulated <= cycles - fault.pokes[0][0] // 64 * 64
        assert ending != REJOINED or simulated <= 128
        endings.append(ending)
    assert endings[0] == FINISHED
    assert set(endings[2:500]) == {REJOINED}


@pytest.mark.parametrize("seed", range(3))
def test_a_protected_run_without_a_fault_raises_no_alarm(board, seed):
    gift = catalog.select(board.build, "gift/sliced-d2r2t2")[0]
    reference = Reference(replace(board, seed=seed), gift, gift.cipher.operation("encrypt-bytes"))
    assert reference.expected["result"] == 0
    assert inject(reference, models.Fault(0, "none", []))[:2] == (FINISHED, FaultOutcome.NO_EFFECT)
    rounds = FaultCampaign(reference, "skip", None, None)
    assert (rounds.window, rounds.exhaustive) == ("rounds", True)
    ends = rounds.fault(0).instruction, rounds.fault(len(rounds) - 1).instruction
    assert ends == (0, len(reference.history.pc) - 1)
    assert len(rounds) < len(reference.history.pc) / 2


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("lw t0, 0(a1); sw t0, 0(a0); li a0, -1; ret", "raised an alarm"),
        ("sw zero, 0(a0)" + RETURN, "should be"),
        ("unimp", "trapped"),
    ],
)
def test_a_program_that_fails_without_a_fault_is_refused(program, body, complaint):
    with pytest.raises((TesseraError, ChildProcessError), match=complaint):
        program(body)


def test_wilson_intervals():
    assert wilson(5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert wilson(0, 100) == pytest.approx((0, 0.0370), abs=1e-4)


def test_a_sample_brackets_the_exhaustive_rate(pipeline, tmp_path):
    whole, sample = (FaultCampaign(pipeline, "pc", count, None) for count in (10**6, 400))
    assert (whole.exhaustive, sample.exhaustive, len(sample)) == (True, False, 400)
    workers = Runner(tmp_path, workers=1)
    wrong, sampled = (c.run(workers).count(FaultOutcome.UNDETECTED_WRONG) for c in (whole, sample))
    low, high = wilson(sampled, 400)
    assert 0 < low < wrong / len(whole) < high < 1


def test_a_cluster_without_tessera_gives_the_same_runs(cluster, checked, tmp_path):  # noqa: F811
    cluster.start_workers(2)
    with pytest.raises(ModuleNotFoundError):
        cluster.client.run(lambda: __import__("tessera.faults"))
    campaign = FaultCampaign(checked, "flip", 1200, None)
    with Runner(tmp_path / "cluster", cluster.address) as workers:
        assert campaign.run(workers) == campaign.run(Runner(tmp_path / "alone", workers=1))
    assert batches_started(cluster) == 3


def test_an_interrupted_campaign_resumes(checked, tmp_path, monkeypatch, remarks):
    campaign = FaultCampaign(checked, "word", 120, None)
    expected = campaign.run(Runner(tmp_path / "whole", workers=1))
    call, batches = Injection.__call__, []

    def interrupted(*arguments):
        batches.append(None)
        if len(batches) == 3:
            raise KeyboardInterrupt
        return call(*arguments)

    monkeypatch.setattr(campaigns, "_BATCH", 30)
    monkeypatch.setattr(Injection, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        campaign.run(Runner(tmp_path / "cut", workers=1))
    assert campaign.run(Runner(tmp_path / "cut", workers=1)) == expected
    assert len(batches) == 5
    assert "resuming after 60 of 120" in remarks.text


def test_only_complementary_copies_catch_a_zeroed_word(command):
    only = "--only=gift/sliced-d1r2t1,gift/sliced-d1r2t1-direct"
    done = command(only, "--model=data,stuck0", "--injections=40")
    wrong = {
        (r["name"].endswith("direct"), r["model"]): r["undetected_wrong"] for r in done.results
    }
    missed = wrong.pop((True, "stuck0"))
    assert missed > 20
    assert list(wrong.values()) == [0, 0, 0]
    table = done.stdout.split("Coverage")[1].splitlines()
    assert [row.split() for row in table if row.startswith("gift")] == [
        ["gift/sliced-d1r2t1", "100.00%", "100.00%"],
        ["gift/sliced-d1r2t1-direct", "100.00%", f"{100 - 2.5 * missed:.2f}%"],
    ]


def test_phoenixaes_recovers_the_last_round_key(command, board, tmp_path):
    path = tmp_path / "faulty.txt"
    command(
        "--only=aes/plain", "--model=byte", "--window=560:740", "--injections=200", f"--out={path}"
    )
    (aes,) = select("aes/plain")
    key = list(Reference(board, aes, aes.cipher.operation("encrypt")).inputs["key"])
    sbox = [phoenixAES._AesInvSBox.index(byte) for byte in range(256)]
    for constant in (1, 2, 4, 8, 16, 32, 64, 128, 0x1B, 0x36):
        word = [sbox[key[13]] ^ constant, sbox[key[14]], sbox[key[15]], sbox[key[12]]]
        for n in range(16):
            key[n] ^= word[n] if n < 4 else key[n - 4]
    assert phoenixAES.crack_file(str(path), verbose=0) == bytes(key).hex().upper()


def test_the_rtl_has_no_injection_logic():
    sources = [*ROOT.glob("rtl/**/*.sv"), *ROOT.glob("boards/*/*.sv")]
    hooks = re.compile(r"inject|poke|sabot|\bforce\b|DPI-C|public_flat_rw|forceable", re.I)
    assert len(sources) > 20
    assert [p for p in sources if hooks.search(re.sub("//.*", "", p.read_text()))] == []


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"model": "laser"}, "matches no fault model; choose from: skip"),
        ({"op": "fly"}, "matches no operation"),
        ({"window": "soon"}, "a window is FIRST:END"),
        ({"window": "9000:"}, "has none of"),
        ({"model": "data", "window": ":6"}, "nothing to strike"),
        ({"model": "skip,pc"}, "one implementation, operation and model"),
        ({}, "there is no run 12: this campaign has 0 to 11"),
    ],
)
def test_bad_settings_are_refused(checked, settings, complaint):
    with pytest.raises(TesseraError, match=complaint):
        replay(checked, 12, **settings)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("", "name what to attack"),
        ("--only=aes/plain --waves=w.vcd", "REPLAY="),
        ("--only=aes/plain --replay=1 --out=o.txt", "does not go with REPLAY="),
        ("--only=aes/plain --model=stuck* --out=o.txt", "OUT= takes the outputs of one"),
        ("--only=aes/plain --injections=0", "INJECTIONS= takes"),
    ],
)
def test_bad_options_are_refused(command, options, complaint):
    done = command(*options.split())
    assert_refused(done, complaint)
    assert not done.results
