"""The boards' files, and building and loading their bitstreams. No test opens a USB device."""

import json
import os
import re
import subprocess
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace
from unittest import mock

import pytest

from tessera.boards import Board
from tessera.fpga import bitstream as building
from tessera.fpga import ecp5, flash, parts, project, xilinx
from tessera.serial import port, scope
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.synthesis import fit
from tessera.toolchain import executables, netlist, rtl, yosys
from tests.support.helpers import assert_refused, tessera

NAMES = sorted(path.parent.name for path in ROOT.glob("boards/*/top.sv"))
COMMON = ROOT / "boards" / "common"


def results(board):
    return json.loads((board.build / "fit.json").read_text())["results"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a shell script on the PATH, ahead of any real program of its name."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def install(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return install


@pytest.fixture
def arty(tmp_path, install, monkeypatch):
    """A board whose Vivado is the stand-in, in a build directory with an awkward name."""
    install("vivado", 'exec tclsh "$STAND_IN" "$@"')
    stand_in = str(ROOT / "tests/fpga/vivado_stand_in.tcl")
    for name, value in {"STAND_IN": stand_in, "SLACK": "5", "DOMAINS": "2", "LUTS": "10"}.items():
        monkeypatch.setenv(name, value)
    return Board("arty-a7", tmp_path / "my [build] $x")


@pytest.mark.parametrize("name", NAMES)
def test_a_boards_files_agree(name):
    board = Board(name)
    top = (board.folder / "top.sv").read_text()
    (pins,) = (path.read_text() for path in board.folder.glob("pins.*"))
    placed = re.findall(r"PACKAGE_PIN (\w+).*get_ports (\w+)", pins) or [
        (site, port) for port, site in re.findall(r'COMP "(\w+)" SITE "(\w+)"', pins)
    ]
    assert sorted(dict(placed).values()) == sorted(re.findall(r"put +logic (\w+)", top))
    assert f"CHIP_PARAMETERS({board.clock_hz:_})" in top
    assert (".ButtonActive(1)" in top) == (board.settings["BUTTON_ACTIVE"] == "1")
    assert board.settings["PART"] in board.settings["PARTS"].split()
    assert all(parts.capacity(part) for part in board.settings["PARTS"].split())


def test_the_ulx3s_holds_the_esp32s_pin_of_every_version():
    pins = (ROOT / "boards/ulx3s/pins.lpf").read_text()
    placed = {site: port for port, site in re.findall(r'COMP "(\w+)" SITE "(\w+)"', pins)}
    # The emulator ends if either of these is low.
    assert (placed["L2"], placed["F1"]) == ("esp32_l2_o", "esp32_f1_o")


def test_the_udev_rules_cover_every_adapter():
    rules = (ROOT / "boards/60-tessera.rules").read_text()
    for identity in filter(None, (Board(name).settings.get("USB_ID") for name in NAMES)):
        vendor, product = identity.split(":")
        assert re.search(rf'idVendor}}=="{vendor}".*idProduct}}=="[^"]*{product}', rules)


def test_the_tops_hand_down_every_parameter():
    chip = (COMMON / "chip.sv").read_text()
    names = ["ClockHz", "Baud", "Debug", "Eval", *rtl.config("default").parameters]
    assert [name for name in names if f".{name}({name})" not in chip] == []


@pytest.mark.parametrize(("name", "hz"), [("ulx3s", 25_000_000), ("cw305", 7_372_800)])
def test_a_configuration_lowers_the_clock_and_never_raises_it(tmp_path, name, hz):
    board = Board(name, tmp_path, config="dual")
    with project.opened(board, None, evaluation=False, debug=True) as opened:
        assert opened.design.parameters["ClockHz"] == hz


@pytest.mark.parametrize(("name", "pll"), [("ulx3s", "EHXPLLL"), ("sasebo-giii", "MMCME2_BASE")])
def test_yosys_reads_a_top(tmp_path, name, pll):
    with project.opened(Board(name, tmp_path), None, evaluation=True, debug=True) as opened:
        assert netlist.build(opened.design, [], opened.directory).count(pll) == 1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "the simulator has no FPGA"),
        (["--board=cw305", "--part=200t]; exit"], "xc7a100tftg256-2, xc7a35tftg256-2"),
        (["--board=cw305", "--config=../x"], "unknown SoC configuration"),
        (["--board=cw305", "--baud=1000000"], "the nearest is 1,053,257"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, complaint):
    assert_refused(tessera("bitstream", f"--build={tmp_path}", *options), complaint)


def bitstream(board, **options):
    assert building.bitstream(board, **options).ok
    return board.build / "tessera.bit"


def test_vivado_gets_the_design_and_protects_its_gadgets(arty):
    bits = bitstream(replace(arty, config="no-field"), part="100t", evaluation=True, debug=False)
    assert bits.exists()
    (result,) = results(arty)
    assert (result["luts"], result["ram_blocks"], result["fmax_mhz"]) == (10, 32.5, 50)
    (calls,) = (path.read_text() for path in arty.build.glob("synthesis/*/calls.txt"))
    for words in "-part xc7a100tcsg324-1", "Eval=1", "Debug=0", "XmaskField=0", "TESSERA_XILINX7":
        assert words in calls
    assert calls.count("DONT_TOUCH") == len(["mask_linear", "mask_carry"])
    assert calls.rindex("DONT_TOUCH") < calls.index("opt_design")
    assert "models/" not in calls


def test_a_bitstream_is_built_again_only_after_a_change(arty, install):
    first = bitstream(arty).read_bytes()
    assert bitstream(arty, evaluation=True).read_bytes() != first
    install("vivado", "echo 'ERROR: [Common 17-345] no licence'; exit 1")
    assert bitstream(arty).read_bytes() == first
    with pytest.raises(TesseraError, match=r"vivado\.log\n.*no licence"):
        bitstream(replace(arty, baud=115_200))
    assert len(results(arty)) == 2


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("SLACK", "-6.25", "reaches 32.0 MHz and runs at 35"),
        ("LUTS", "20801", "needs 20,801 LUTs of 20,800"),
        ("DOMAINS", "1", "mask_linear did not keep their hierarchy"),
    ],
)
def test_a_failed_build_leaves_nothing_to_flash(arty, monkeypatch, name, value, complaint):
    bits = bitstream(arty, debug=False)
    monkeypatch.setenv(name, value)
    with mock.patch.object(flash, "load") as load, pytest.raises(TesseraError, match=complaint):
        flash.flash(arty)
    with mock.patch.object(flash, "load", load):
        done = tessera("flash", "--board=arty-a7", build=arty.build_root)
    assert_refused(done, complaint, status=2 if name == "DOMAINS" else 1)
    assert not bits.exists()
    load.assert_not_called()


def test_without_vivado_the_folder_can_be_built_elsewhere(arty):
    with (
        mock.patch.object(xilinx, "shutil", wraps=xilinx.shutil, **{"which.return_value": None}),
        pytest.raises(TesseraError, match=r"needs Vivado.*make fit BOARD=arty-a7"),
    ):
        bitstream(arty)
    (script,) = arty.build.glob("synthesis/*/vivado.tcl")
    subprocess.run(["vivado", "-source", script.name], cwd=script.parent, check=True)
    with mock.patch.object(xilinx, "build", side_effect=AssertionError):
        assert bitstream(arty).exists()


def test_nextpnrs_report_is_held_to_the_socs_clock():
    def report(achieved, constraint):
        return {"fmax": {"clk": {"achieved": achieved, "constraint": constraint}}}

    assert ecp5.timing(report(35.0, 35.0), 35) == {"fmax_mhz": 35.0, "timing_met": True}
    assert not ecp5.timing(report(34.9, 35.0), 35)["timing_met"]
    with pytest.raises(TesseraError, match="no clock of 35 MHz"):
        ecp5.timing(report(30.0, 12.0), 35)


@pytest.mark.parametrize(
    ("seed", "reached", "seeds", "ok"),
    [(0, [36], [1], True), (0, [34, 36], [1, 2], True), (1, [34, 33, 34], [4, 5, 6], False)],
)
def test_a_placement_that_is_too_slow_is_tried_again(tmp_path, seed, reached, seeds, ok):
    tried = []

    def tool(package, arguments, directory, _):
        if package == yosys.ECPPACK:
            (directory / project.BITSTREAM).write_text(str(tried[-1]))
            return
        clock = {"achieved": reached[len(tried)], "constraint": 35}
        (directory / "report.json").write_text(json.dumps({"fmax": {"clk": clock}}))
        tried.append(int(arguments[-1]))

    board = Board("ulx3s", tmp_path, seed=seed)
    with (
        mock.patch.object(netlist, "build", return_value=netlist.Netlist({"LUT4": 9}, {}, {})),
        mock.patch.object(yosys, "run_tool", tool),
    ):
        result = building.bitstream(board)
    assert (tried, result.ok, result.fmax_mhz) == (seeds, ok, reached[-1])
    assert [path.read_text() for path in board.build.glob("*.bit")] == [str(seeds[-1])] * ok


def test_memories_and_shift_registers_count_as_luts():
    cells = {"LUT6": 1, "RAM32M": 2, "SRL16E": 1, "FDRE": 3, "FDRE_1": 1, "RAMB18E1": 3}
    used = xilinx.usage(netlist.Netlist(cells | {"RAMB36E1": 49}, {}))
    assert used == {"luts": 10, "flip_flops": 4, "ram_blocks": 51, "dsps": 0}
    assert parts.excess(used, "xc7a100tftg256-2") is None
    assert "51 RAM blocks of 50" in parts.excess(used, "xc7a35tftg256-2")


@pytest.mark.parametrize("name", ["ulx3s", "arty-a7"])
def test_openfpgaloader_knows_the_board_and_gets_the_file(name, install, tmp_path):
    listing = executables.output("openFPGALoader", "--list-boards")
    install("openFPGALoader", 'printf "<%s>" "$@"; exit 1')
    with pytest.raises(TesseraError, match="plugged in") as error:
        flash.load(Board(name), tmp_path / "a b.bit")
    known = re.search(rf"<--board><(\w+)><{re.escape(str(tmp_path))}/a b\.bit>", str(error.value))
    assert re.search(rf"^{known[1]} ", listing, re.MULTILINE)


@pytest.mark.parametrize("returns", [True, False])
def test_a_load_waits_for_the_serial_port(install, tmp_path, monkeypatch, returns):
    install("openFPGALoader", "true")
    adapter = SimpleNamespace(device=str(tmp_path / "openFPGALoader"), vid=0x0403, pid=0x6015)
    listings = [[], [], [adapter] * returns]
    monkeypatch.setattr(port.list_ports, "comports", lambda: listings.pop(0) if listings else [])
    monkeypatch.setattr(port, "_RETURN_SECONDS", 60 if returns else 0.01)
    with mock.patch.object(flash, "log") as log:
        flash.load(Board("ulx3s"), tmp_path / "x.bit")
    assert log.warning.called != returns
    assert not (returns and listings)


def test_a_board_without_a_programmer_says_what_to_do(tmp_path):
    with pytest.raises(TesseraError, match=r"JTAG cable, and load .*x\.bit"):
        flash.load(Board("sasebo-giii"), tmp_path / "x.bit")


@pytest.fixture
def connection():
    with mock.patch.object(scope, "connect", autospec=True) as connect:
        connection = connect.return_value
        connection.__enter__.return_value = connection
        connection.__exit__.return_value = False
        connection.scope.io = SimpleNamespace(hs2="clkgen")
        yield connection
    connection.__exit__.assert_called_once()


@pytest.mark.parametrize("done", [True, False])
@pytest.mark.usefixtures("connection")
def test_the_cw305_is_loaded_by_newaes_own_class(tmp_path, done):
    """Only the USB device and the two chips behind it are mocks."""
    module = import_module("chipwhisperer.capture.targets.CW305")
    (bits := tmp_path / "x.bit").write_bytes(b"bits")
    chips = dict.fromkeys(["NAEUSB", "FPGA", "PLLCDCE906"], mock.DEFAULT)
    with mock.patch.multiple(module, autospec=True, **chips) as mocks:
        usb, fpga, pll = (mocks[name].return_value for name in chips)
        fpga.isFPGAProgrammed.return_value = done
        if done:
            flash.load(Board("cw305"), bits)
            pll.pll_enable_set.assert_called_once_with(False)
        else:
            with pytest.raises(TesseraError, match="did not take the bitstream"):
                flash.load(Board("cw305"), bits)
    with fpga.FPGAProgram.call_args.args[0] as sent:
        assert sent.read() == b"bits"
    usb.close.assert_called_once()


@pytest.mark.parametrize(("status", "done"), [([1, 0, 0, 0], True), ([0, 1, 0, 0], False)])
def test_the_cw305s_done_pin_is_read_without_loading_it(status, done):
    """NewAE's own class reads the status, whose second byte is INITB."""
    with mock.patch("chipwhisperer.hardware.naeusb.naeusb.NAEUSB", autospec=True) as created:
        usb = created.return_value
        usb.readCtrl.return_value = status
        assert flash.is_loaded(Board("cw305")) is done
    usb.con.assert_called_once_with(idProduct=[0xC305])
    usb.sendCtrl.assert_not_called()
    usb.close.assert_called_once()


def test_the_cw312s_clock_stops_for_loading_and_starts_even_if_that_fails(connection, tmp_path):
    def program(*_, **__):
        raise OSError(f"no INITB with hs2={connection.scope.io.hs2}")

    programmer = "chipwhisperer.hardware.naeusb.programmer_targetfpga.CW312T_XC7A35T"
    with mock.patch(programmer, autospec=True) as created:
        created.return_value.program.side_effect = program
        with pytest.raises(TesseraError, match="CW312T-A35: no INITB with hs2=None"):
            flash.load(Board("cw312-a35"), tmp_path / "x.bit")
    created.assert_called_once_with(connection.scope)
    assert connection.scope.io.hs2 == "clkgen"


@pytest.mark.parametrize("done", [True, False])
def test_the_cw312_is_loaded_only_if_done_rises(connection, tmp_path, done):
    """NewAE's own class only logs that it did not."""
    module = import_module("chipwhisperer.hardware.naeusb.programmer_targetfpga")
    pins = connection.scope.io
    pins.pdid_state, pins.tio_states = False, [1] * 4
    (bits := tmp_path / "x.bit").write_bytes(b"bits")
    with mock.patch.multiple(module, FPGA=mock.DEFAULT, util=mock.DEFAULT) as mocks:
        sending = mocks["FPGA"].return_value.FPGAProgram
        sending.side_effect = lambda *_, **__: setattr(pins, "pdid_state", done)
        with nullcontext() if done else pytest.raises(TesseraError, match="DONE stayed low"):
            flash.load(Board("cw312-a35"), bits)
    sending.assert_called_once()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "old", "new", "complaint"),
    [
        ("ecp5", "", "", "locked"),
        ("ecp5", "CLKOS_DIV(VcoHz / ClockHz", "CLKOS_DIV(21", "not the SoC's frequency"),
        ("xilinx", "VcoHz = 700_", "VcoHz = 1400_", "the VCO is out of range"),
    ],
)
def test_the_pll_models_check_their_dividers(tmp_path, family, old, new, complaint):
    clock = f"clock_{family}"
    (tmp_path / "clock.sv").write_text((COMMON / f"{clock}.sv").read_text().replace(old, new))
    (tmp_path / "bench.sv").write_text(f"""module bench;
        logic clk = 0, locked;
        {clock} u_clock (.clk_i(clk), .clk_o(), .locked_o(locked));
        always @(posedge clk) if (locked) $display("locked");
        initial begin
          repeat (100) #1 clk = !clk;
          $finish;
        end
        endmodule""")
    options = ["--binary", "--top-module", "bench", "-y", COMMON / "models"]
    executables.output("verilator", *options, "bench.sv", "clock.sv", cwd=tmp_path)
    done = subprocess.run([tmp_path / "obj_dir" / "Vbench"], capture_output=True, text=True)
    assert complaint in done.stdout
    assert bool(done.returncode) == bool(old)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_each_design_fits_the_smallest_of_its_parts(board, name):
    board = replace(board, name=name)
    part = min(board.settings["PARTS"].split(), key=lambda each: parts.capacity(each)["luts"])
    assert fit.fit_board(board, part=part).ok
    assert results(board)[-1]["ram_blocks"] >= 32
