"""The pipeline stage of each signal, which says whose data it carries in a given cycle."""

import re
from enum import IntEnum
from fnmatch import fnmatchcase

from tessera.support.progress import log
from tessera.toolchain import rtl


class Stage(IntEnum):
    """Cycles after the execute stage. A register changes a cycle after writeback."""

    DECODE = -1
    EXECUTE = 0
    MEMORY = 1
    WRITEBACK = 2
    WRITTEN = 3


def listed_stage(signal: str) -> Stage | None:
    """Return the stage that rtl/signals.toml gives a probe, if it gives one."""
    table = rtl.table("signals.toml")["stages"]
    *scopes, name = re.sub(r"\[.*?\]", "", signal).split(".")
    entries = [table.get(scope, {}) for scope in ("u_soc", *scopes) if scope.startswith("u_")]
    found = [entry for entry in entries if isinstance(entry, str)]
    found = found or [where for where, names in entries[-1].items() if name in names.split()]
    if found:
        return Stage[found[0].upper()]
    without_data = any(fnmatchcase(signal, pattern) for pattern in table["without_data"])
    return Stage.EXECUTE if without_data else None


def stage(label: str) -> Stage:
    """Return the stage of a probe or a module's sum. A sum over several stages is in execute."""
    module = re.fullmatch(r"sum\((.*)\)", label)
    where = listed_stage(f"{module[1]}." if module else label)
    if where is None and not module:
        log.warning(f"rtl/signals.toml gives {label} no stage, so it may blame the wrong line")
    return Stage.EXECUTE if where is None else where
