"""The netlist on the engine against the RTL on Verilator, for random programs."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tessera.elf import RAM_BASE, RAM_BYTES
from tessera.gates.soc import FOREVER, GateSoc
from tessera.simulator.pipeline import completions
from tessera.simulator.soc import Simulator, Stop, build_simulator
from tessera.toolchain import rtl
from tests.rtl.core import composed_programs
from tests.rtl.core.composed_model import MODES
from tests.rtl.core.model import MASKS_OFF
from tests.rtl.core.random_programs import generate, jal, op
from tests.rtl.core.tracing import run

OFTEN = ("default", "fused", "dual")
CONFIGS = [c if c in OFTEN else pytest.param(c, marks=pytest.mark.slow) for c in rtl.configs()]
# Verilator's board passes the reset through a register, so its cycles are that far ahead.
LAG = 1


def without_masks(program, config):
    """The two have different generators, so the program turns the masks off, and leaves them so."""
    words = np.frombuffer(program.image.memory, np.uint32).copy()
    code = words[: (program.end - RAM_BASE) // 4]
    code[(code & 0x7F == 0x73) & (code >> 20 == MASKS_OFF)] = op("addi")
    if rtl.config(config).parameters["Xmask"]:
        stub = (program.end - RAM_BASE) // 4 + 16
        target = next(n for n in range(4, 4096, 4) if jal(0, n) == words[0])
        assert not words[stub : stub + 2].any()
        words[0] = jal(0, 4 * stub)
        words[stub : stub + 2] = op("csrrwi", 0, 1, MASKS_OFF), jal(0, target - 4 * stub - 4)
    return replace(program.image, memory=words.tobytes())


def on_rtl(board, config, image, waves=None):
    library = build_simulator(board.build, config, "waves" if waves else "fast")
    simulator = Simulator(library, image, 0, waves)
    simulator.start_trace()
    assert simulator.run(200_000) is Stop.EXITED
    outcome = simulator.cycle, simulator.take_trace(), simulator.peek(RAM_BASE, RAM_BYTES)
    simulator.close()
    return outcome


def on_gates(soc, image, names):
    """Return some signals by cycle until the program exits, and its final RAM."""
    tables = soc.tables(soc.written(soc.blank(), 0, image.memory), [(0, FOREVER, 0)], 200_000)
    tables["run"][:2] = tables["run"][1], 0
    signals = [soc.netlist.signals[name] for name in names]
    words = np.array([np.pad(each, (0, 32 - len(each))) for each in signals], np.uint32)
    folder = soc.reset(tables | {"watches": words})
    for _ in folder:
        pass
    cells = folder.locate_words(soc.ram[: RAM_BYTES // 4]).astype(np.uint8)
    ram = np.packbits(cells, bitorder="little").tobytes()
    return folder.watched[:, 0].reshape(-1, len(names)), ram


def differences(soc, image, outcome):
    cycles, trace, ram = outcome
    roles = [*map(rtl.signal, ("execute_pc", "retire", "summing", "destination"))]
    roles += [rtl.signal("in_writeback", bank=b, slot=slot) for slot in (0, 1) for b in (0, 1)]
    values, our_ram = on_gates(soc, image, [rtl.scope("hart") + role for role in roles])
    found = ["cycles"] * (len(values) + LAG != cycles) + ["RAM"] * (our_ram != ram)
    written = np.column_stack([values[:, 3], values[:, 4:6] | values[:, 6:]])
    ends = np.pad(completions(values[:, 2]) + 2, (0, cycles))
    for each in trace[:-2]:
        now = each.cycle - 1 - LAG
        ours = [*values[now : now + 1, :2].ravel(), *written[ends[now] : ends[now] + 1].ravel()]
        if ours != [each.pc, 1 - each.trapped, each.destination, each.even, each.odd]:
            found.append(f"cycle {each.cycle}")
    return found


@pytest.mark.parametrize("config", CONFIGS)
def test_outputs_cycles_and_results_agree(board, config):
    soc, programs = GateSoc(board.build, config), [generate(f"{config}-{n}") for n in range(4)]
    if config == "large-ram":
        library = build_simulator(board.build, config)
        # A program that expects a fault beyond the usual RAM does not end there.
        short = [generate(seed, loops=6) for seed in range(12)]
        programs = [each for each in short if run(library, each, 0)[1] is not None]
        assert len(programs) > 1
    if soc.harts > 1:
        programs += [composed_programs.generate(n, MODES[n], soc.harts) for n in MODES]
    for program in programs:
        image = without_masks(program, config)
        outcome = on_rtl(board, config, image)
        assert len(outcome[1]) > 100
        assert differences(soc, image, outcome) == []


def test_another_program_does_not_agree(board):
    one, other = (without_masks(generate(seed, loops=4), "default") for seed in (0, 1))
    found = differences(GateSoc(board.build, "default"), one, on_rtl(board, "default", other))
    assert found[:2] == ["cycles", "RAM"]
    assert len(found) > 100


def read_waves(path):
    """Return the value of each signal of the SoC, by the time at which it changed."""
    header, _, body = path.read_text().partition("$enddefinitions")
    codes, scopes, changes, time = {}, [], {}, 0
    for words in map(str.split, header.splitlines()):
        if words[:1] == ["$scope"]:
            scopes.append(words[2])
        elif words[:1] == ["$upscope"]:
            scopes.pop()
        elif words[:1] == ["$var"]:
            codes[".".join([*scopes, words[4]]).partition(".u_soc.")[2]] = words[3]
    for line in body.splitlines():
        if line.startswith("#"):
            time = int(line[1:])
        elif change := re.fullmatch(r"b(\d+) (\S+)|(\d)(\S+)", line):
            value, code = filter(None, change.groups())
            changes.setdefault(code, []).append((time, int(value, 2)))
    return {name: changes[code] for name, code in codes.items()}


def test_every_named_word_agrees_in_every_cycle(board, tmp_path):
    soc, image = GateSoc(board.build, "default"), without_masks(generate(1, loops=12), "default")
    on_rtl(board, "default", image, tmp_path / "soc.vcd")
    waves, netlist = read_waves(tmp_path / "soc.vcd"), soc.netlist
    # The T-DMA's generator keeps a word from before the masks went off, and synthesis spares
    # next_lane its zero in the cycles in which nothing reads it.
    names = [
        name
        for name, nets in netlist.signals.items()
        if name in waves
        and len(nets) <= 32
        and not re.search(r"u_rbg|tdma.*random|next_lane|clk_i", name)
    ]
    assert len(names) > 600
    values, _ = on_gates(soc, image, names)
    edges = np.array([time for time, high in waves["clk_i"] if high][-len(values) :])
    different = []
    for name, ours in zip(names, values.T, strict=True):
        times, theirs = np.array(waves[name], np.uint64).T
        expected = theirs[np.searchsorted(times, edges, side="right") - 1]
        if (ours != expected)[8:].any():
            different.append(name)
    assert different == []
