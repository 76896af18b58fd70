"""Builds the engine, and the netlist of a configuration, and keeps them until they are stale."""

import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

from tessera.gates import netlist
from tessera.gates.netlist import Netlist
from tessera.support import files
from tessera.support.fingerprint import fingerprint
from tessera.toolchain import executables, rtl, yosys
from tessera.toolchain.cores import Core
from tessera.toolchain.make import Make

_OPTIMISE = "opt -nodffe -nosdff"


def build_engine(build: Path, part: str = "gates") -> bytes:
    """Return the shared library for `gates` that leak, or for `faults`."""
    executables.require("make", "g++")
    directory = build / "simulators" / part
    Make(f"sim/{part}/{part}.mk", directory).run(f"Building the gate engine ({part})", slow=True)
    return (directory / f"{part}.so").read_bytes()


def build_netlist(build: Path, config: str | Core, *, whole: bool = False) -> Netlist:
    """Return the SoC as the simulator has it, mapped to two-input gates and multiplexers.

    Unless it is `whole`, ideal random bits stand for the generator.
    """
    facts = rtl.table("signals.toml")["netlist"]
    if isinstance(config, Core):
        name, top, parameters, made_of = config.build_name, "guest_soc", {}, config.digest
    else:
        name, top, parameters, made_of = (
            config,
            "soc",
            {**rtl.config(config).parameters, "Eval": 1},
            "",
        )
    random = None if whole else facts["random"]
    script, name = _script(random, facts["block_ram"]), name + "-whole" * whole
    code = [Path(path).read_bytes() for path in (netlist.__file__, yosys.__file__)]
    sources = rtl.digest(), made_of, *code
    key = fingerprint(*sources, facts, parameters, script, yosys.versions(yosys.YOSYS))
    directory = build / "simulators" / f"{name}-netlist"
    with files.locked(directory):
        if not (path := directory / f"{key}.pickle").exists():
            design = yosys.Design(f"the netlist ({name})", top, parameters)
            if isinstance(config, Core):
                options, own = config.copy(directory)
                listed = [*options, *rtl.copy(["guest"], directory), *own]
                design = replace(
                    design, name=f"the netlist ({config.name})", sources=listed, foreign=True
                )
            yosys.synthesise(design, script, directory)
            module = json.loads((directory / "soc.json").read_text())["modules"][top]
            converted = netlist.convert(module, random, facts["random_enable"])
            shutil.rmtree(directory / "rtl")
            for old in [*directory.glob("*.pickle"), directory / "soc.json"]:
                old.unlink()
            with files.replacing(path) as partial:
                partial.write_bytes(pickle.dumps(converted))
        kept: Netlist = pickle.loads(path.read_bytes())
    return kept


def _script(random: str | None, block_ram: str) -> list[str]:
    """Each module is mapped by itself, and its named wires stay, so that reports can name them."""
    return [
        *([f"cutpoint w:*{random}"] if random else []),
        *("async2sync", "dffunmap"),
        *(_OPTIMISE, "memory_share -nowiden -nosat", "memory_collect"),
        *(f"memory_map -attr !{block_ram}", f"{_OPTIMISE} -fine", "alumacc"),
        *("opt_clean", "techmap", f"{_OPTIMISE} -fast"),
        *("setattr -set keep 1 w:* w:$* %d", f"abc -g {','.join(netlist.CELLS)}"),
        "setattr -mod -unset keep_hierarchy",
        *("setattr -unset keep_hierarchy", "flatten -noscopeinfo", "opt_clean", "setundef -zero"),
        "write_json soc.json",
    ]
