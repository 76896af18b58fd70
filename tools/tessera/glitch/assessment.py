"""Checks the masked gadgets as synthesised gates, with glitches and transitions."""

import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from tessera.campaign import decision
from tessera.glitch import gates
from tessera.glitch.campaign import Campaign
from tessera.glitch.checks import CHECKS, FUSED_AND, MASK_ALU
from tessera.results.identity import identify
from tessera.results.leakage import GlitchResult
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.support import files, patterns, progress
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.support.options import refuse, require_within
from tessera.toolchain import liberty, netlist, rtl, yosys

TRACES, LEAST_TRACES = 100_000, 1_000
NETS, MASKS_OFF = "nets", "nets/masks-off"
_PARAMETERS = {MASK_ALU: {"Xmask": 1, "XmaskField": 1}, FUSED_AND: {"Fused": 1}}


def select(only: str | None) -> list[str]:
    """Choose checks by names or globs. Each brings its controls."""
    chosen = patterns.choose("check", only or "*", [*CHECKS, NETS, MASKS_OFF])
    controls = [*(name for name, check in CHECKS.items() if check.control), MASKS_OFF]
    wanted = {*chosen, *(name for name in controls if name.partition("/")[0] in chosen)}
    return [name for name in (*CHECKS, MASKS_OFF, NETS) if name in wanted]


def glitch(
    build: Path, names: Sequence[str], traces: int | None = None, seed: int = 0
) -> list[GlitchResult]:
    """Run and store the checks."""
    require_within(LEAST_TRACES, TRACES=traces)
    if NETS not in names:
        refuse(f"only the check {NETS} takes a number of traces", TRACES=traces)
    store = Store(GlitchResult, build)
    circuit = cache(partial(synthesised, build / "synthesis"))
    tools = yosys.versions(yosys.YOSYS, "sky130")
    identity = identify([*tools, "numpy"], "rtl")
    found: dict[str, GlitchResult] = {}
    for name in names:
        if name in CHECKS:
            fields = _probing(name, circuit)
        else:
            sensitive = name == MASKS_OFF or found[MASKS_OFF].verdict == "leaks"
            fields = _nets(name, circuit(MASK_ALU), seed, traces or TRACES, sensitive=sensitive)
        how = origin(tools, "", CHECKS[name].module if name in CHECKS else MASK_ALU, seed)
        found[name] = GlitchResult(name=name, identity=identity, **fields, **how)
        store.add([found[name]])
    return list(found.values())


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
    recipe = fingerprint(rtl.digest(), script, library, yosys.versions(yosys.YOSYS))
    directory = folder / module
    kept = directory / f"netlist-{recipe}.json"
    with files.locked(directory):
        if not kept.exists():
            (directory / liberty.FILE).write_text(library)
            design = yosys.Design(module, module, gadgets=rtl.gadgets(_PARAMETERS[module]))
            netlist.build(design, script, directory)
            for stale in directory.glob("netlist-*.json"):
                stale.unlink()
            (directory / "flat.json").replace(kept)
        try:
            return gates.from_yosys(json.loads(kept.read_bytes())["modules"][module], cells)
        except (ValueError, KeyError) as error:
            raise TesseraError(f"{kept} is damaged. Remove it, and it is made again") from error


def _probing(name: str, circuit: Callable[[str], gates.Circuit]) -> dict[str, Any]:
    check = CHECKS[name]
    module = circuit(check.module)
    with progress.working(f"Probing {name}"):
        outcome = check.run(module)
    return {
        "check": "probing",
        "order": check.order,
        "probes": outcome.probes,
        "traces": 0,
        "verdict": outcome.verdict.value,
        "control": check.control,
        "where": list(outcome.where),
    }


def _nets(
    name: str, module: gates.Circuit, seed: int, traces: int, *, sensitive: bool
) -> dict[str, Any]:
    control = name == MASKS_OFF
    traces = LEAST_TRACES if control else traces
    with progress.working(f"Simulating {traces:,} traces of the masked ALU's gates", slow=True):
        outcome = Campaign(module, traces, seed, masks=not control).run()
    return {
        "check": "netlist",
        "order": 1,
        "probes": outcome.probes,
        "traces": traces,
        "verdict": decision.verdict(leaks=bool(outcome.where), sensitive=sensitive),
        "control": control,
        "where": list(outcome.where),
        "max_t": round(outcome.max_t, 2),
        "threshold": round(outcome.threshold, 2),
    }
