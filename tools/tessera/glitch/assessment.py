"""Checks the masked gadgets as synthesised gates, with glitches and transitions."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from tessera.boards import Board
from tessera.cli import console
from tessera.glitch import gates
from tessera.glitch.campaign import Campaign
from tessera.glitch.checks import CHECKS, FUSED_AND, MASK_ALU
from tessera.results import store as results
from tessera.results.store import Result, ResultFile
from tessera.support import files, patterns, progress
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import liberty, netlist, yosys

TRACES, LEAST_TRACES = 100_000, 1_000
NETS, MASKS_OFF = "nets", "nets/masks-off"
_GADGETS = {MASK_ALU: yosys.XMASK_GADGETS, FUSED_AND: yosys.FUSED_GADGETS}
_COLUMNS = ("name", "order", "probes", "traces", "verdict")


def select(only: str | None) -> list[str]:
    """Choose checks by names or globs. Each brings its controls."""
    chosen = patterns.choose("check", only or "*", [*CHECKS, NETS, MASKS_OFF])
    controls = [*(name for name, check in CHECKS.items() if check.control), MASKS_OFF]
    wanted = {*chosen, *(name for name in controls if name.partition("/")[0] in chosen)}
    return [name for name in (*CHECKS, MASKS_OFF, NETS) if name in wanted]


def glitch(board: Board, names: Sequence[str], traces: int = TRACES) -> None:
    """Run, store and print the checks. Fail unless the controls leak and all the others pass."""
    store = ResultFile(board.build / "glitch.json", ("name",))
    store.read()
    circuit = cache(partial(synthesised, board.build / "synthesis"))
    tools = yosys.versions(yosys.YOSYS, "sky130")
    found: dict[str, Result] = {}
    for name in names:
        result = _probing(name, circuit) if name in CHECKS else _nets(name, circuit, board, traces)
        if result["verdict"] == "clean" and found[MASKS_OFF]["verdict"] != "leaks":
            result["verdict"] = "inconclusive"
        found[name] = result | results.provenance("none", result["config"], tools, "", board.seed)
        store.update([found[name]])
    rows = ([*(r[c] for c in _COLUMNS), "control" * r["control"]] for r in found.values())
    console.print_table(["check", *_COLUMNS[1:], ""], rows)
    console.out.print(f"\nA control must leak. See {store.path}")
    judge(list(found.values()))


def judge(found: Sequence[Result]) -> None:
    """Fail on a leak, on an undecided probe, and on a control that did not leak."""
    failures = []
    for result in found:
        name, verdict, where = result["name"], result["verdict"], "; ".join(result["where"])
        if result["control"] and verdict != "leaks":
            failures.append(f"the control {name} is {verdict}, but must leak")
        elif not result["control"] and verdict not in ("secure", "clean"):
            failures.append(f"{name}: {verdict}" + f" at {where}" * bool(where))
    if failures:
        raise TesseraError("\n".join(failures))


def synthesised(folder: Path, module: str) -> gates.Circuit:
    """Map a module to cells as `area` does, and only then flatten it. The netlist is kept."""
    cells = liberty.read_cells(liberty.folder())
    library = liberty.as_liberty(cells)
    script = [
        *liberty.mapping(module),
        "design -save mapped",
        "setattr -mod -unset keep_hierarchy",
        "setattr -unset keep_hierarchy",
        "flatten -noscopeinfo",
        "write_json flat.json",
        "design -load mapped",
    ]
    sources = [path.read_bytes() for path in sorted((ROOT / "rtl").rglob("*.sv"))]
    recipe = repr((sources, script, library, yosys.versions(yosys.YOSYS)))
    directory = folder / module
    kept = directory / f"netlist-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.json"
    with files.locked(directory):
        if not kept.exists():
            (directory / liberty.FILE).write_text(library)
            netlist.build(yosys.Design(module, module, gadgets=_GADGETS[module]), script, directory)
            for stale in directory.glob("netlist-*.json"):
                stale.unlink()
            (directory / "flat.json").replace(kept)
        try:
            return gates.from_yosys(json.loads(kept.read_bytes())["modules"][module], cells)
        except (ValueError, KeyError) as error:
            raise TesseraError(f"{kept} is damaged. Remove it, and it is made again") from error


def _probing(name: str, circuit: Callable[[str], gates.Circuit]) -> Result:
    check = CHECKS[name]
    module = circuit(check.module)
    with progress.working(f"Probing {name}"):
        outcome = check.run(module)
    return {
        "name": name,
        "check": "probing",
        "order": check.order,
        "probes": outcome.probes,
        "traces": 0,
        "verdict": outcome.verdict.value,
        "control": check.control,
        "where": list(outcome.where),
        "config": check.module,
    }


def _nets(name: str, circuit: Callable[[str], gates.Circuit], board: Board, traces: int) -> Result:
    control, module = name == MASKS_OFF, circuit(MASK_ALU)
    traces = LEAST_TRACES if control else traces
    with progress.working(f"Simulating {traces:,} traces of the masked ALU's gates", slow=True):
        outcome = Campaign(module, traces, board.seed, masks=not control).run()
    return {
        "name": name,
        "check": "netlist",
        "order": 1,
        "probes": outcome.probes,
        "traces": traces,
        "verdict": "leaks" if outcome.where else "clean",
        "control": control,
        "where": list(outcome.where),
        "max_t": round(outcome.max_t, 2),
        "threshold": round(outcome.threshold, 2),
        "config": MASK_ALU,
    }
