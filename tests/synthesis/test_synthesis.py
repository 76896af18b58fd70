"""The synthesis flow on small designs. `make area` and `make fit` run it on the whole SoC."""

import json
import shutil

import pytest

from tessera.results.hardware import AreaResult
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.synthesis import area, routing
from tessera.toolchain import liberty, netlist, yosys
from tessera.toolchain.yosys import Design
from tests.support.helpers import assert_bad_verdict, assert_refused, tessera

ADDER = Design("adder", "mask_adder", {}, ["mask_carry"])
FLATTEN = ["synth -flatten -top mask_adder -run :fine"]


def test_a_gate_equivalent_is_a_nand():
    cells = liberty.read_cells(liberty.folder())
    assert cells["sky130_fd_sc_hd__nand2_1"].area_um2 == liberty.GATE_UM2


def test_area_counts_every_flip_flop(tmp_path):
    result = area.measure(Design("divider", "divider"), tmp_path)
    assert result.flip_flops == 6 + 32 + 32 + 1
    assert result.area_um2 > 20 * result.flip_flops
    assert result.cells > result.luts > 64


def test_gadgets_keep_their_hierarchy(tmp_path):
    assert netlist.build(ADDER, FLATTEN, tmp_path).modules["mask_carry"] == 2


def test_a_flattened_gadget_is_refused(tmp_path):
    rtl = shutil.copytree(ROOT / "rtl", tmp_path / "changed")
    gadget = rtl / "mask" / "mask_carry.sv"
    gadget.write_text(gadget.read_text().replace("(* keep_hierarchy *)", ""))
    with pytest.raises(TesseraError, match="mask_carry did not keep"):
        netlist.build(ADDER, FLATTEN, tmp_path, rtl)


def test_a_failed_synthesis_names_its_log(tmp_path):
    with pytest.raises(TesseraError, match=r"yosys\.log"):
        netlist.build(Design("nothing", "no_such_module"), [], tmp_path)


def complaints(areas):
    measured = [AreaResult.model_construct(name=n, area_um2=um2) for n, um2 in areas.items()]
    area.set_limits(measured)
    return " ".join(each.complaint for each in measured if not each.ok)


def test_area_limits():
    assert complaints({"core+xmask": 253_367, "core+xmask2": 300_287}) == ""
    assert "its limit is 253,368" in complaints({"core+xmask": 253_369})
    assert "its limit is 300,288" in complaints({"core+xmask2": 300_289})
    assert complaints({"core": 100_000, "core+xskiva": 109_000}) == ""
    assert "its limit is 109,000" in complaints({"core": 100_000, "core+xskiva": 109_001})


def test_the_soc_must_reach_its_clock(tmp_path, monkeypatch):
    routed = {"luts": 1, "flip_flops": 2, "ram_blocks": 3, "fmax_mhz": 35.0}
    monkeypatch.setattr(routing, "route", lambda *_: routed)
    assert tessera("fit", build=tmp_path).returncode == 0
    routed["fmax_mhz"] = 34.9
    assert_bad_verdict(tessera("fit", build=tmp_path), "34.9 MHz, not 35")


@pytest.mark.parametrize(("mhz", "last"), [(30, 0), (35, 1), (40, 2)])
def test_placements_are_tried_until_one_is_fast_enough(tmp_path, monkeypatch, mhz, last):
    reached = [34.0, 35.0, 33.0]

    def place(_, arguments, *__):
        clock = {"achieved": reached[int(arguments[-1])]}
        (tmp_path / "report.json").write_text(json.dumps({"fmax": {"clk": clock}}))

    monkeypatch.setattr(netlist, "build", lambda *_: netlist.Netlist({"LUT4": 9}, {}, {}))
    monkeypatch.setattr(yosys, "run_tool", place)
    assert routing.route(ADDER, tmp_path, mhz, range(3))["fmax_mhz"] == reached[last]


def test_unknown_design():
    assert_refused(tessera("area", "--only=nothing"), "matches no design", "core+xmask")
