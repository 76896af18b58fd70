"""Fault campaigns, on programs so small that each outcome can be worked out by hand."""

import json
import re

import numpy as np
import phoenixAES
import pytest

from tessera import inject_faults
from tessera.campaign.runner import Runner
from tessera.faults import campaign as campaigns
from tessera.faults import flips
from tessera.faults.campaign import FaultCampaign
from tessera.faults.model import Fault
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.reference import Reference
from tessera.firmware import catalog
from tessera.gates.faults import FINISHED, HUNG, REJOINED, TRAPPED, Injection
from tessera.results.faults import wilson
from tessera.simulator.loading import KEPT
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
from tests.support.tiny_programs import (
    RETURN,
    every_fault,
    inject,
    injected,
    lines,
    text_at,
    write_program,
)
from tests.support.toy_circuit import toy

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
        return Reference(board, tiny, tiny.cipher.operation("run"), analysed=True)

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
    for _, ending, outcome, _ in injected(checked, "skip"):
        crash = {TRAPPED: "trap", HUNG: "hang"}.get(ending)
        assert (outcome is FaultOutcome.CRASHED) == bool(crash)
        found.append(crash or outcome.words)
    assert found == re.findall("# (.*)", OUTCOMES)


def test_a_skip_takes_out_one_execution_of_one_instruction(pipeline):
    text, x, found = lines(pipeline), input_word(pipeline), {}
    for fault, _, _, words in injected(pipeline, "skip"):
        if "#" in (line := text[fault.instruction]):
            found.setdefault(line, []).append(words[1])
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
    shown = re.search(
        r"out\n  expected (\w+)\n  actual   (\w+)\nresult\n.* 0\n.* 0", replayed.stdout
    )
    assert shown[1] != shown[2]
    header, changes = waves.read_text().split("$enddefinitions $end")
    code = re.search(r"\$var \w+ +32 (\S+) instruction_q ", header)[1]
    assert f"b{0x13:b} {code}\n" in changes  # the program itself has no nop
    assert changes.endswith("\n")


def test_a_replay_of_a_hang_stores_nothing(checked):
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
    for fault, ending, _, words in injected(copier, model, 500):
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
    for fault, _, _, words in injected(reference, "data", 150):
        name, _, flip, *later = fault.what.replace(",", "").split()
        if name in ("a4", "a5") and (gap == 40 or not later):
            assert words == [int(flip, 16)], fault.what
            delayed += bool(later)
    assert bool(delayed) == (gap == 40)


def test_flip_has_every_flip_flop_of_the_soc(checked):
    soc = checked.soc
    struck = {model: [soc.names[n][0] for n in flips.targets(model, soc)] for model in flips.NAMES}
    assert len(struck["flip"]) == len(soc.netlist.flip_flops)
    assert any("u_tdma" in name for name in set(struck["flip"]) - set(struck["core"]))
    assert sum("registers_q" in name for name in struck["core"]) == 31 * 32
    assert sum(bool(re.search(r"u_rbg\.[abc]_q", name)) for name in struck["core"]) == 288
    assert len(struck["register"]) == 29 * 32

    cycles = checked.history.retired[-1] - checked.history.retired[0] + 1
    whole = FaultCampaign.of(checked, "flip")
    assert (whole.exhaustive, len(whole)) == (True, cycles * len(struck["flip"]))


def test_a_flip_inverts_the_bit_that_it_names(program):
    reference = program("lw t1, 0(a1); .rept 8; nop; .endr; sw t1, 0(a0)" + RETURN)
    cycle = reference.history.retired[5]
    faults = every_fault(reference, "flip", window=f"{cycle}:{cycle + 1}")
    t1 = [fault for fault in faults if "g_bank[0].u_bank.registers_q[3] " in fault.what]
    assert [words for *_, words in inject(reference, t1)] == [
        [input_word(reference) ^ 1 << n] for n in range(32)
    ]


def test_pc_moves_the_fetch(program):
    body = "li t0, 0; .p2align 5; .rept 16; addi t0, t0, 1; .endr; sw t0, 0(a0)"
    reference = program(body + RETURN, "16")
    first = len(reference.history.pc) - 19
    moved = {}
    for fault, _, _, words in injected(reference, "pc"):
        if fault.pokes[0][0] == reference.history.fetched[first + 5]:
            moved[int(fault.what.split()[1])] = words
    # The sixth addition is at offset 0b10100. It runs, and the next fetch follows the wrong PC.
    assert [moved[bit] for bit in (2, 3, 4)] == [[17], [14], [20]]
    assert sorted(moved) == list(range(2, 17))


def test_runs_stop_when_they_are_dead_or_alike_and_no_outcome_changes(pipeline):
    campaign = FaultCampaign.of(pipeline, "flip", span="20:40")
    runs = pipeline.timed(campaign.runs(range(len(campaign))))
    quick, slow = (pipeline.job(dead_ends=each)(runs, KEPT) for each in (True, False))
    numbers = range(len(campaign))
    outcomes = [campaign.judge(numbers, each, pipeline.outputs(each)) for each in (quick, slow)]
    assert np.array_equal(*outcomes)
    assert len(set(outcomes[0])) > 3
    cycles = [each["outcomes"]["simulated"].sum() for each in (quick, slow)]
    assert cycles[0] < cycles[1] / 2


def test_a_burst_skips_instructions_in_a_row_whatever_they_wait_for(program):
    body = "li t0, 0; li t1, 9; div t2, t1, t1\n"
    body += "\n".join(f"addi t0, t0, {1 << n}" for n in range(7)) + "\nsw t0, 0(a0)"
    reference = program(body + RETURN, "127")
    runs = injected(reference, "burst")[3 * 3 :][: 3 * 4]
    assert [127 - words[0] for *_, words in runs] == [m << n for n in range(4) for m in (3, 7, 15)]


def test_a_write_through_a_stale_pointer_is_counted(command, tmp_path):
    body = "mv t1, a1; mv t1, a0; lw t0, 0(a1); sw t0, 0(t1); sw t0, -4(sp)"
    (result,) = command(f"--with={write_program(tmp_path, body + RETURN)}").results
    assert result["stray_writes"] == 1


@pytest.mark.slow
def test_skips_of_compiled_code_cover_the_whole_call(board):
    gift = catalog.select(board.build, "gift/sliced-d1r2t1")[0]
    reference = Reference(board, gift, gift.cipher.operation("encrypt-bytes"))
    assert reference.expected["result"] == 0
    assert inject(reference, [Fault(0, "none", [])])[0][1] is FaultOutcome.NO_EFFECT
    skips = FaultCampaign.of(reference, "skip")
    assert (skips.window, skips.exhaustive, len(skips)) == ("all", True, len(reference.history.pc))
    assert not FaultCampaign.of(reference, "flip").exhaustive


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("lw t0, 0(a1); sw t0, 0(a0); li a0, -1; ret", "result is -1 but should be 0"),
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
    whole, sample = (FaultCampaign.of(pipeline, "pc", count) for count in (None, 400))
    assert (whole.exhaustive, sample.exhaustive, len(sample)) == (True, False, 400)
    workers = Runner(tmp_path, workers=1)
    wrong, sampled = (c.run(workers).count(FaultOutcome.UNDETECTED_WRONG) for c in (whole, sample))
    low, high = wilson(sampled, 400)
    assert 0 < low < wrong / len(whole) < high < 1


def test_a_cluster_without_tessera_gives_the_same_runs(cluster, checked, tmp_path):  # noqa: F811
    cluster.start_workers(2)
    with pytest.raises(ModuleNotFoundError):
        cluster.client.run(lambda: __import__("tessera.faults"))
    campaign = FaultCampaign.of(checked, "flip", 12_000)
    with Runner(tmp_path / "cluster", cluster.address) as workers:
        alone = campaign.run(Runner(tmp_path / "alone", workers=1))
        assert campaign.run(workers).runs.tolist() == alone.runs.tolist()
    assert batches_started(cluster) == 3


def test_an_interrupted_campaign_resumes(checked, tmp_path, monkeypatch, remarks):
    campaign = FaultCampaign.of(checked, "word", 120)
    expected = campaign.run(Runner(tmp_path / "whole", workers=1))
    call, batches = Injection.__call__, []

    def interrupted(*arguments, **options):
        batches.append(None)
        if len(batches) == 3:
            raise KeyboardInterrupt
        return call(*arguments, **options)

    monkeypatch.setattr(campaigns, "_BATCH", range(30, 30))
    monkeypatch.setattr(Injection, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        campaign.run(Runner(tmp_path / "cut", workers=1))
    assert campaign.run(Runner(tmp_path / "cut", workers=1)).runs.tolist() == expected.runs.tolist()
    assert "resuming after 60 of 120" in remarks.text


def test_only_complementary_copies_catch_a_zeroed_word(command, tmp_path):
    only = "--only=toy/sliced-d1r2t1,toy/sliced-d1r2t1-direct", f"--with={toy(tmp_path)}"
    done = command(*only, "--model=data,stuck0", "--injections=40")
    wrong = {
        (r["name"].endswith("direct"), r["model"]): r["undetected_wrong"] for r in done.results
    }
    missed = wrong.pop((True, "stuck0"))
    assert missed > 20
    assert list(wrong.values()) == [0, 0, 0]
    table = done.stdout.split("Coverage")[1].splitlines()
    assert [row.split() for row in table if row.startswith("toy")] == [
        ["toy/sliced-d1r2t1", "100.00%", "100.00%"],
        ["toy/sliced-d1r2t1-direct", "100.00%", f"{100 - 2.5 * missed:.2f}%"],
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
        ({"model": "burst", "faults": 2}, "FAULTS=2 does not go with MODEL=burst"),
        ({"faults": 3}, "FAULTS= takes a whole number from 1 to 2"),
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
