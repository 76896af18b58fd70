"""rtl/signals.toml names the signals that the netlist has, and gives each one a stage."""

import re
import tomllib
from collections import defaultdict

import pytest

from tessera.gates.build import build_netlist
from tessera.gates.soc import GateSoc
from tessera.lab import places
from tessera.lab.stages import Stage, listed_stage, stage
from tessera.toolchain import rtl

INSTANCE = r"^ +(\w+) (?:#\([^;]*?\) )?(u_\w+) \("
SELDOM = ("base", "arx", "dual", "quad")
CONFIGS = ["default", "fused", *(pytest.param(name, marks=pytest.mark.slow) for name in SELDOM)]


def probes(board, config):
    return list(build_netlist(board.build, config).signals)


@pytest.mark.parametrize("config", CONFIGS)
def test_every_probe_has_a_stage(board, config):
    assert [name for name in probes(board, config) if listed_stage(name) is None] == []


@pytest.mark.slow
def test_every_role_names_a_probe_in_the_first_scope_and_the_next(board):
    names = set(probes(board, "dual"))
    names |= {re.sub(r"\[\w+\]$", "", name) for name in names}  # a role may be a whole array
    roles = tomllib.loads((rtl.FOLDER / "signals.toml").read_text())["roles"]
    generator = roles.pop("generator")
    assert any(re.fullmatch(generator, name) for name in names)
    assert {roles.pop("differs"), roles.pop("mismatch")} <= names
    for role in roles:
        kind = "ram" if role.startswith("ram_") else "hart"
        indices = {"bank": 1, "port": 1 if role == "next_source" else "b", "pair": 3, "slot": 1}
        for number in (0, 1):
            assert rtl.scope(kind, number) + rtl.signal(role, **indices) in names


def test_the_table_of_stages_has_no_stale_name():
    sources = [path.read_text() for path in rtl.FOLDER.rglob("*.sv")]
    modules = {name: text for text in sources for name in re.findall(r"^module (\w+)", text, re.M)}
    # An instance's name may stand for more than one module.
    texts = defaultdict(str, u_soc=modules["soc"])
    for module, instance in re.findall(INSTANCE, "".join(sources), re.M):
        texts[instance] += modules.get(module, "")
    table = dict(rtl.table("signals.toml")["stages"])
    del table["without_data"]
    assert set(table) <= set(texts)
    for instance, entry in table.items():
        listed = [] if isinstance(entry, str) else " ".join(entry.values()).split()
        assert len(listed) == len(set(listed)), instance
        assert set(listed) <= set(re.findall(r"\w+", texts[instance])), instance


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("u_core.u_lane.port_a[1]", Stage.DECODE),
        ("u_core.u_lane.u_alu.u_rotator.rotated", Stage.EXECUTE),
        ("u_core.u_lane.u_multiplier.product_q[32+:32]", Stage.MEMORY),
        (rtl.scope("hart", 1) + rtl.signal("register", bank=0, pair=5), Stage.WRITTEN),
        ("sum(u_core.u_lane.g_mask.u_mask_alu.g_field.g_domain[0].u_mul.u_outer)", Stage.MEMORY),
        ("sum(u_core.u_lane)", Stage.EXECUTE),
        ("sum(soc)", Stage.EXECUTE),
    ],
)
def test_a_stage_is_found_without_a_warning(caplog, label, expected):
    assert (stage(label), caplog.text) == (expected, "")


@pytest.mark.parametrize("signal", ["new_q", "u_core.u_lane.new_q", "u_core.u_lane.u_new.a_i"])
def test_a_signal_without_a_stage_is_noticed(caplog, signal):
    assert listed_stage(signal) is None
    stage(signal)
    assert f"gives {signal} no stage" in caplog.text


@pytest.mark.parametrize(
    ("signal", "kind", "label"),
    [
        ("u_core." + rtl.signal("register", bank=1, pair=14), "register", "t4"),
        (rtl.scope("hart", 1) + rtl.signal("register", bank=0, pair=5), "register", "a0 of hart 1"),
        ("u_core." + rtl.signal("base_operand", port="b", slot=1), "operand", None),
        ("u_core." + rtl.signal("masked_x", bank=1), "operand", None),
        ("u_core." + rtl.signal("in_memory", bank=0, slot=0), "bus", None),
        ("u_ram.words_q[read1]", "ram_read", None),
        ("u_ram.words_q[changed]", "stored", None),
        ("u_core.u_lane.u_alu.sum", "unit", None),
    ],
)
def test_a_place_has_its_kind_and_its_name(board, signal, kind, label):
    soc = GateSoc(board.build, "default")
    soc.harts = 2
    assert (places.kind(signal, soc), places.label(signal, soc)) == (kind, label or signal)
