"""`make repair` ends in clean code with the same function, or names a flaw and writes nothing."""

import json
import random
import shutil
from pathlib import Path

import pytest

from tessera import TesseraError, assess_leakage, measure_cycles, repair_leaks
from tessera.firmware import images
from tessera.repair import liveness, rounds, sources, values
from tessera.support.sources import ROOT
from tessera.toolchain import executables
from tests.support.helpers import (
    assert_bad_verdict,
    assert_refused,
    private_build,
    tessera,
    write_files,
)
from tests.support.implementations import select
from tests.support.tiny_programs import text_at

LEAKS, CIPHERS = ROOT / "tests/leakage/cases", Path(__file__).with_name("cases")
COPY = """
    from tessera.spec import *
    call = Call("f", [Output("z", 4), Input("x", 4)])
    CIPHER = Cipher([Operation("f", call, lambda x: {"z": x}, 4)])
"""
FRAME = '.include "function.inc"\n.include "xmask.inc"\nfunction f\n{}\nret\nend_function f\n'
CARELESS = "lw a4, 0(a1); lw a5, 4(a1); sw a4, 0(a0); sw a5, 4(a0)"


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setattr(values, "_TRACES", range(1024, 2048))
    return private_build(tmp_path)


@pytest.fixture
def repair(build, tmp_path):
    def run(folder, traces=8000, **options):
        out = None if folder.is_relative_to(tmp_path) else tmp_path / "out"
        (result,) = repair_leaks(folder=folder, traces=traces, out=out, build=build, **options)
        return result

    return run


def planted(tmp_path, body, **more):
    return write_files(tmp_path / "mine", {"cipher.py": COPY, "v/f.S": FRAME.format(body)} | more)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_clean(result):
    assert result.ok, result.flaws
    assert result.leaks
    assert {(e.leakage.model, e.leakage.verdict) for e in result.operations} == {
        ("glitch", "clean")
    }


def test_the_command_writes_a_variant_beside_the_original(build, tmp_path):
    folder = Path(shutil.copytree(LEAKS / "loop", tmp_path / "loop"))
    theirs, arguments = contents(folder), ["--with", folder, "--traces=8000"]
    done = tessera("repair", *arguments, build=build)
    assert done.returncode == 0, done.stderr
    assert "Changes: cleared first 1." in done.stdout
    assert "+7.4%" in done.stdout
    assert theirs.items() <= contents(folder).items()
    text = (folder / "c-repaired/f.S").read_text()
    assert "o[i] = x[i] ^ y[i]" in text
    assert text.count("REPAIR, cleared first: one share overwrote another in a register") == 1

    stored = json.loads((build / "verilator/leakage.json").read_text())["results"]
    assert [(each["name"], each["seed"]) for each in stored] == [("loop/c-repaired", 1)]
    assert (build / "verilator" / stored[0]["plot"]).is_file()
    original, repaired = assess_leakage(folder=folder, traces=8000, seed=7, build=build)
    assert (original.verdict, repaired.verdict) == ("leaks", "clean")

    ours = contents(folder)
    assert_refused(tessera("repair", *arguments, build=build), "exists, and is never replaced")
    assert contents(folder) == ours


@pytest.mark.parametrize(
    ("case", "changes"),
    [("bit1", "cleared first"), ("second_call", "cleared first"), ("wipe_pair", "moved")],
)
def test_a_transition_gets_its_cheapest_remedy(repair, build, tmp_path, case, changes):
    result = repair(LEAKS / case)
    assert_clean(result)
    assert result.changes == {changes: 1}
    (elsewhere,) = measure_cycles(folder=tmp_path / "out", build=build)
    assert elsewhere.cycles == result.operations[0].cycles


@pytest.mark.parametrize(
    ("case", "line"),
    [("sbox63", "xor t5, t1, a5"), ("and1", "xor t5, t5, t6"), ("pubinput", "xor t5, a4, t2")],
)
def test_a_flaw_is_refused_with_its_line(repair, tmp_path, case, line):
    result = repair(LEAKS / case, traces=50_000)
    assert text_at(result.flaws[0].source) == line
    assert "no mask to cover it" in result.flaws[0].advice
    assert (result.ok, result.written, (tmp_path / "out").exists()) == (False, None, False)


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        # Only a glitch in the adder shows the two shares of these bits together.
        ("slli t0, a4, 31; nop; srli t0, t0, 23; andi t1, a5, 1; add t2, t0, t1", "nothing around"),
        ("xor t0, a4, a5; andi t0, t0, 1; beqz t0, 1f; nop; 1:", "secret"),
    ],
)
def test_what_no_order_can_mend_fails_the_command(build, tmp_path, body, advice):
    folder = planted(tmp_path, f"{CARELESS}\n{body}")
    done = tessera("repair", "--with", folder, "--traces=8000", build=build)
    assert_bad_verdict(done, "has a flaw in its masking", "f.S:5")
    assert advice in done.stdout
    assert not (folder / "v-repaired").exists()


def test_the_models_alone_lead_to_a_repair(repair, tmp_path, monkeypatch):
    """Even if the recorded values show nothing, and the quick test misses the leak."""
    monkeypatch.setattr(values.Values, "_clash", lambda *_: False)
    quick = rounds.Rounds._quick_test
    monkeypatch.setattr(rounds.Rounds, "_quick_test", lambda *given: quick(*given)[:0])
    result = repair(planted(tmp_path, "lw a4, 0(a1); sw a4, 0(a0); lw a4, 4(a1); sw a4, 4(a0)"))
    assert_clean(result)
    assert result.operations[0].leakage.seed == result.rounds > 1


def test_private_conventions_and_wiping_survive(repair, tmp_path):
    body = """
        mv t6, ra; lw t1, 0(a1); li t2, 4
        call helper; sw t3, 0(a0)
        add a1, a1, t2; lw t1, 0(a1); call helper; add a0, a0, t2; sw t3, 0(a0)
        forget t1, t3, t4; mv ra, t6; ret
        helper: xori t4, t1, 5; xori t3, t4, 5
    """
    result = repair(planted(tmp_path, body))
    assert_clean(result)
    assert result.operations[0].leftovers == []


def test_all_that_c_brings_is_carried_over(repair, tmp_path):
    shared = """
        #include <errno.h>
        #include <stdint.h>
        #include <string.h>
        static const char *const words[] = {"one */", "three"};
        static uint32_t kept[2];
        volatile int choice = 3;
        __attribute__((noinline)) static int pick(int n) {
          switch (n) { case 0: return choice; case 1: return errno; case 2: return 9 / choice;
                       case 3: return strlen(words[n & 1]) - 1; case 4: return choice << 2;
                       case 5: return ~choice; default: return 0; }
        }
        void unused(void) { choice++; }
        void f(uint8_t *z, const uint8_t *x) {
          int (*volatile chosen)(int) = pick;
          errno = chosen(choice);
          memcpy(kept, x, 2 * pick(1));
          for (int i = 0; i < 2; i++) memcpy(z + 4 * i, kept + i, errno);
        }
    """
    description = COPY.replace("CIPHER = ", 'CIPHER = lambda v: {"v": ').rstrip() + "}[v]"
    description = description.replace('", 4)', '", 4, Interleaved(word=1))')
    files = {"cipher.py": description, "f.c": shared, "v/variant.mk": "", "v/mine.h": "// API"}
    result = repair(folder := write_files(tmp_path / "mine", files), model="gates")
    assert (result.ok, bool(result.leaks), result.untested) == (True, True, ["unused"])
    written = {path.name: path.read_text() for path in (folder / "v-repaired").iterdir()}
    assert set(written) == {"f.S", "helpers.S", "mine.h", "variant.mk"}
    assert "repaired_mine_memcpy:" in written["helpers.S"]
    assert "REPAIR," in written["helpers.S"]


def test_leaks_after_paths_part_are_mended(repair, tmp_path):
    body = "1: rbgsamp t0; andi t0, t0, 3; beqz t0, 1b\n" + CARELESS
    assert_clean(repair(planted(tmp_path, body), traces=4000))


def random_program(rng):
    """Sound gadgets on three words, with the shares in any registers and in any legal order."""
    free = [f"t{n}" for n in range(7)] + [f"a{n}" for n in range(2, 8)]
    rng.shuffle(free)
    pairs = [(free.pop(), free.pop()) for _ in range(3)]
    code = [f"lw {pair[s]}, {8 * n + 4 * s}(a1)" for n, pair in enumerate(pairs) for s in (0, 1)]
    model = []
    for _ in range(10):
        (i, (x0, x1)), (j, (y0, y1)), (k, (z0, z1)) = rng.sample(list(enumerate(pairs)), 3)
        r, t, n = *rng.sample(free, 2), rng.randrange(1, 32)
        match rng.randrange(4):
            case 0:
                code += [f"xor {x0}, {x0}, {y0}", f"xor {x1}, {x1}, {y1}"]
                model.append(f"w[{i}] ^= w[{j}]")
            case 1:
                code += [f"rori {x0}, {x0}, {n}", f"rori {x1}, {x1}, {n}"]
                model.append(f"w[{i}] = (w[{i}] >> {n} | w[{i}] << {32 - n}) % 2**32")
            case 2:
                for x in x0, x1:
                    code += [f"sw {x}, 8(sp)", f"lw {t}, 8(sp)", f"mv {x}, {t}"]
            case 3:
                code += [f"rbgsamp {r}", f"xor {z0}, {z0}, {r}", f"xor {z1}, {z1}, {r}"]
                for x, z in (x0, z0), (x1, z1):
                    code += [
                        e for y in (y0, y1) for e in (f"and {t}, {x}, {y}", f"xor {z}, {z}, {t}")
                    ]
                model.append(f"w[{k}] ^= w[{i}] & w[{j}]")
    code += [f"sw {pair[s]}, {8 * n + 4 * s}(a0)" for n, pair in enumerate(pairs) for s in (0, 1)]
    description = f"""
        import struct
        from tessera.spec import *
        def model(x):
            w = list(struct.unpack("<3I", x)); {"; ".join(model)}
            return {{"z": struct.pack("<3I", *w)}}
        call = Call("f", [Output("z", 12, Interleaved(4)), Input("x", 12, Interleaved(4))])
        CIPHER = Cipher([Operation("f", call, model, 12)])
    """
    body = "\n".join(["addi sp, sp, -16", *code, "addi sp, sp, 16"])
    return {"cipher.py": description, "v/f.S": FRAME.format(body)}


@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 30))]
)
def test_a_random_program_keeps_its_function_and_ends_clean(repair, build, tmp_path, seed):
    folder = write_files(tmp_path / "mine", random_program(random.Random(seed)))
    assert_clean(repair(folder))
    (again,) = assess_leakage("mine/v-repaired", folder=folder, traces=8000, seed=99, build=build)
    assert again.verdict == "clean"


def test_on_ibex_the_shares_are_parked(repair, build, tmp_path):
    folder = write_files(tmp_path / "mine", random_program(random.Random(0)))
    options = {"core": "ibex", "model": "gates", "traces": 4000}
    assert repair(folder, **options).changes["parked"]
    results = assess_leakage(folder=folder, seed=99, build=build, **options)
    assert [(each.core, each.verdict) for each in results] == [("ibex", "leaks"), ("ibex", "clean")]


@pytest.mark.parametrize("cipher", ["speck_c", pytest.param("simon_c", marks=pytest.mark.slow)])
def test_a_whole_cipher_in_c_costs_little(repair, cipher):
    result = repair(CIPHERS / cipher, traces=4000)
    assert_clean(result)
    (encrypt,) = result.operations
    assert encrypt.cycles <= 1.15 * encrypt.cycles_before


@pytest.mark.parametrize(
    ("only", "message"),
    [
        ("speck/plain", "has one share"),
        ("speck/ise-masked", "built in.*OUT="),
        ("aes/ise-masked-lockstep2", "several harts"),
    ],
)
def test_what_cannot_be_repaired_is_refused_at_once(build, only, message):
    with pytest.raises(TesseraError, match=message):
        repair_leaks(only, build=build)


def test_another_model_in_the_way_is_not_replaced(build, tmp_path):
    out = write_files(tmp_path / "out", {"loop/cipher.py": "# mine"})
    with pytest.raises(TesseraError, match="differs from"):
        repair_leaks(folder=LEAKS / "loop", out=out, build=build)
    assert list(contents(out).values()) == [b"# mine"]


@pytest.mark.parametrize(
    "jump",
    [
        "auipc t0, 0; jr 8(t0)",
        "la t0, 1f; li t1, 0; mv t2, t0; add t0, t2, t1; jr t0; 1:",
        "la t0, 1f; jr 4(t0); 1: nop",
        "jal t0, 1f; 1: addi t0, t0, 8; jr t0",
    ],
)
def test_a_computed_jump_is_refused(repair, tmp_path, jump):
    with pytest.raises(TesseraError, match=r"f\.S:4\): it computes where to jump"):
        repair(planted(tmp_path, f"{jump}\n{CARELESS}"))


@pytest.mark.parametrize("call", ["call helper", "la a5, helper; jalr a5", "call feeble"])
def test_a_register_for_a_helper_is_needed_on_a_path_that_never_ran(build, tmp_path, call):
    body = f"""
        mv t6, ra; li t0, 7; li t2, 9; j 1f; 1: {CARELESS}; j 2f
        2: {call}; mv ra, t6; mv a0, t2; ret
        .weak feeble; feeble: helper: j 3f; 3: bnez a1, 4f; mv a0, t0; 4:
    """
    (variant,) = select(None, planted(tmp_path, body))
    units = sources.units(images.build_harness(build / "verilator", variant), "mine", tmp_path)
    needed = list(liveness.needed_after(units).values())
    t0, t1, t2 = 5, 6, 7
    assert {t0, t1, t2} & needed[1] == {t0, t2}
    assert t2 in needed[-1]


def test_a_repair_elsewhere_keeps_its_data_its_library_and_its_wiping(build, tmp_path):
    description = """
        from pathlib import Path
        from tessera.spec import *
        size = int((Path(__file__).parent / "tables/size.txt").read_text())
        calls = (Call(name, [Output("z", size), Input("x", size)]) for name in ("f", "g"))
        CIPHER = Cipher([Operation(c.function, c, lambda x: {"z": x}, 4) for c in calls])
    """
    copy = "lw a4, 0(a1); sw a4, 0(a0); lw a4, 4(a1); sw a4, 4(a0)"
    source = FRAME.format(f"{copy}; forget a4") + f".global g, χ\nχ: g: {copy}; tail done"
    files = {"cipher.py": description, "tables/size.txt": "4", "v/f.S": source}
    files |= {"v/variant.mk": "LDLIBS := ../lib/done.o", "lib/done.s": ".global done; done: ret"}
    folder = write_files(tmp_path / "mine", files)
    flags = "-march=rv32im", "-mabi=ilp32", "-c", "done.s"
    executables.output(executables.GCC, *flags, cwd=folder / "lib")
    (result,) = repair_leaks(folder=folder, out=tmp_path / "out", traces=4000, build=build)
    assert_clean(result)
    assert [each.leftovers for each in result.operations] == [[], ["a4"]]
