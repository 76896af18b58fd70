"""Starting harts, drivers/compose and the lockstep variants, on the RTL."""

from contextlib import closing

import pytest

from tessera import assess_leakage, profile_cycles
from tessera.firmware import images
from tessera.simulator import diagnosis, soc
from tessera.simulator.soc import Stop
from tessera.support.sources import ROOT
from tessera.target.session import Session, draw_inputs
from tests.support.aes_records import GOOD
from tests.support.helpers import options_of, private_build, tessera, write_files
from tests.support.implementations import is_mode, select

WIDE, SIMD, REDUNDANT = range(3)
ARGUMENTS = (0x80000001, 2, 3, 4, 5, 6, 7, 0xFFFFFFF8)
LOCKSTEP = {
    "aes/lockstep2": "aes/plain",
    "aes/lockstep4": "aes/plain",
    "aes/ise-masked-lockstep2": "aes/ise-masked",
    "ascon/ise-masked-lockstep2": "ascon/ise-masked",
}
ENTRY_CHECK = 7
# Beyond 4 KiB of code, the check branches over a jump.
FAR = {("aes/plain", "encrypt256"): 2, ("aes/plain", "decrypt256"): 2}


def finish(board, image, line, config="quad"):
    """Return what a program printed, or the trap that ended it."""
    with closing(soc.start(board, image, config)) as simulator:
        for byte in line.encode():
            simulator.run(3000)
            simulator.send(bytes([byte]))
        assert simulator.run(400_000) is not Stop.LIMIT
        output = simulator.receive()
        if trap := diagnosis.find_trap(simulator.exit_code, output):
            assert output.count(b"trap") == 1
            return trap
        assert simulator.exit_code == 0, output
        return output.decode()


@pytest.fixture(scope="module")
def case(board):
    image = images.build_program(board.build, ROOT / "tests/firmware/compose_cases.c")
    return lambda name, x=0, y=0, config="quad": finish(board, image, f"{name} {x} {y}\n", config)


def rows(text):
    return [[int(word, 16) for word in line.split()] for line in text.splitlines()]


def marked(mark, a0):
    return [0, 0, 0, *(a0 if number == 10 else mark + number for number in range(3, 32))]


def test_each_start_gives_a_hart_its_stack_and_fresh_thread_locals(case):
    assert rows(case("locals")) == [*([hart, 7, 0, 0, 1, hart, 0] for hart in (1, 2, 3)), [1, 1, 1]]


@pytest.mark.parametrize(("mode", "harts"), [(WIDE, 4), (SIMD, 2), (REDUNDANT, 4)])
def test_an_offered_hart_gets_all_its_registers_back(case, mode, harts):
    assert rows(case("offer", mode, harts)) == [marked(hart << 8, 0) for hart in range(1, harts)]


@pytest.mark.parametrize("harts", [2, 4])
@pytest.mark.parametrize("mode", [WIDE, SIMD])
def test_a_kernel_starts_with_defined_lanes(case, mode, harts):
    found = rows(case("kernel", mode, harts))
    sp = found[0][0]
    assert sp % 16 == 0
    values = [sp, *[0] * 7, *ARGUMENTS, *[0] * 14]
    assert found == [[value, *[value if mode == SIMD else 0] * (harts - 1)] for value in values]


@pytest.mark.parametrize("harts", [2, 4])
def test_lockstep_copies_every_register_and_runs_c(case, harts):
    assert rows(case("lockstep", harts)) == [marked(0x100, harts), [harts, REDUNDANT, 0]]


def test_lanes_that_were_not_copied_disagree(case):
    trap = case("uncopied")
    assert (trap.cause, trap.name) == (24, "the harts in lockstep disagree")


@pytest.mark.parametrize("harts", [{0}, {2}, {1, 2, 3}, {0, 1, 2, 3}], ids=str)
def test_one_trap_is_reported_whichever_harts_trap(case, harts):
    names = {f"breakpoint on hart {hart}" if hart else "breakpoint" for hart in harts}
    assert case("crashes", sum(1 << hart for hart in harts)).name in names


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (("start_one", 4, 512), "too few harts"),
        (("start_one", 1, 512, "default"), "too few harts"),
        (("join_one", 33), "too few harts"),
        (("lockstep", 2, 0, "default"), "too few harts"),
        (("kernel", WIDE, 2, "default"), "too few harts"),
        pytest.param(("lockstep", 4, 0, "dual"), "too few harts", marks=pytest.mark.slow),
        (("start_one", 0, 512), "wrong hart"),
        (("join_one", 0), "wrong hart"),
        (("compose_offer",), "wrong hart"),
        (("enter_elsewhere",), "wrong hart for this request on hart"),
        (("start_one", 1, 0), "no room"),
        (("start_one", 1, 130), "no room"),
        (("start_twice",), "already running"),
        (("start_composed",), "or composed"),
        (("enter_twice",), "or composed"),
        (("lockstep", 0), "number of harts"),
        (("lockstep", 3), "number of harts"),
        (("lockstep", 8), "number of harts"),
        (("kernel", REDUNDANT, 2), "bad mode"),
    ],
    ids=str,
)
def test_a_request_that_cannot_be_met_traps_and_says_why(case, request_, reason):
    assert reason in case(*request_).name


def test_the_manual_gives_the_costs(case):
    manual = (ROOT / "docs/hardware/composed-cores.md").read_text()
    names = ("`compose_lockstep_enter`", "`compose_lockstep_leave`", "`compose_call`")
    for name, cycles in zip(names, case("costs", 4).split(), strict=True):
        assert f"| {name} | {cycles} |" in manual


def test_the_example(board):
    image = images.build_program(board.build, ROOT / "examples" / "multicore.c")
    number = sum((0x80000000 + hart) << 32 * hart for hart in range(4))
    assert finish(board, image, "").replace(" ", "") == f"{2 * number % 2**128:032x}\n"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("aes/lockstep2", {"u": "2\n", "4": "2\n", "l": None, "s": None, "h": None}),
        ("ascon/ise-masked-lockstep2,aes/lockstep4", {"u": "4\n", "2": None}),
    ],
)
def test_a_variant_never_runs_outside_lockstep(board, names, expected):
    source = ROOT / "tests/firmware/lockstep_cases.c"
    image = images.build_program(board.build, source, select(names))
    for letter, output in expected.items():
        ending = finish(board, image, letter)
        if output:
            assert ending == output
        else:
            assert ending.name.startswith("called outside lockstep")
            assert "aes_expand" in ending.describe(image)
    assert "too few harts" in finish(board, image, "", "default").name


@pytest.mark.parametrize(("name", "single"), LOCKSTEP.items())
def test_a_variant_is_right_and_costs_only_its_checks(board, name, single):
    """A mode calls several functions, each with its check, so only the baseline has its cycles."""
    sessions = [(each, Session(board, each)) for each in select(f"{name},{single}")]
    kernels = [op for op in sessions[0][0].cipher.operations if not is_mode(op)]
    profiles = profile_cycles(name, op=",".join(op.name for op in kernels), **options_of(board))
    waits = {each.op: each.stalls.get("seed or check", 0) for each in profiles}
    for operation in kernels:
        composed, single_hart = (
            session.check(operation, draw_inputs(each, operation, session.rng)).cycles
            for each, session in sessions
        )
        check = ENTRY_CHECK + FAR.get((single, operation.name), 0)
        assert composed == single_hart + check + waits[operation.name], operation.name


@pytest.mark.slow
def test_known_answers(tmp_path):
    answers = write_files(tmp_path, {"aes.rsp": GOOD}) / "aes.rsp"
    done = tessera("kat", "--only", "aes/*lockstep*", "--file", answers)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_entering_lockstep_never_combines_shares(tmp_path):
    body = """
        #include "compose.h"
        .include "function.inc"
        function whiten
                enter   16, ra, a0
                lw      a4, 0(a1)
                lw      a6, 0(a2)
                lw      a5, 4(a1)
                lw      a7, 4(a2)
                .rept 2
                li      a0, 2
                call    compose_lockstep_enter
                compose_release
                {between}
                .endr
                lw      a0, 4(sp)
                xor     a4, a4, a6
                sw      a4, 0(a0)
                xor     a5, a5, a7
                sw      a5, 4(a0)
                leave   16, ra
        end_function whiten
        """
    files = {"cipher.py": (ROOT / "examples" / "whiten" / "cipher.py").read_text()}
    for name, between in (("driver", ""), ("careless", "sw a4, 8(sp); sw a5, 12(sp)")):
        files[f"{name}/whiten.S"] = body.format(between=between)
        files[f"{name}/variant.mk"] = "CONFIG := dual\n"
    folder = write_files(tmp_path / "carried", files)
    results = assess_leakage(folder=folder, traces=600, workers=1, build=private_build(tmp_path))
    verdicts = {result.name: result.verdict for result in results}
    assert verdicts == {"carried/driver": "clean", "carried/careless": "leaks"}
