"""The commands that repeat stored campaigns, and the digests that say what those tested."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from tessera.report.cells import make, when
from tessera.report.selection import folder_of
from tessera.results.faults import FaultResult
from tessera.results.leakage import LeakageResult
from tessera.results.result import Result
from tessera.support.fingerprint import fingerprint
from tessera.support.sources import FOLDERS, ROOT

_UNKNOWN = "not recorded"
_COMPILER = re.compile(r"/bin/[^/]*(clang|gcc)[^/]*$")


def digests(result: Result) -> dict[str, str]:
    """Name the sources with their model, the image with its calls, and the RTL, by content."""
    known = result.identity
    sources = sorted((known.sources | known.data).values()) if known else []
    platform = known.platform if known else {}
    guest = [platform[name] for name in _core_folders(result)]
    rtl = fingerprint(platform.get("rtl"), *guest) if guest else platform.get("rtl")
    image = "Traces" if getattr(result, "file", None) else "Image"
    return {
        "Sources": fingerprint(*sources) if sources else _UNKNOWN,
        image: result.tested or _UNKNOWN,
        "RTL": rtl or _UNKNOWN,
    }


def leakage(alike: Sequence[LeakageResult]) -> str:
    """Repeat some orders and models of one experiment, which had as many traces."""
    first, top = alike[0], max(each.order for each in alike)
    order, window = when(top > 1, str(top)), _window(first)
    if first.file:
        return make("leakage", FILE=_near(first.file), ORDER=order, WINDOW=window)
    glitch = next((each for each in alike if each.model == "glitch"), None)
    words = any(each.model == "words" and each.order == 1 for each in alike)
    # Only the default gives the open probes fewer traces than the gates.
    usual = glitch and glitch.open_traces != glitch.traces
    return make(
        "leakage",
        **_subject(first),
        MODEL=when(glitch, "glitch") or when(words, "words") or "gates",
        POWER=when(first.power != "toggles", first.power),
        ORDER=order,
        TRACES=when(not usual, str(first.traces)),
        MASKS=when(first.masks == "off", "off"),
        WINDOW=window,
    )


def faults(result: FaultResult) -> str:
    """Repeat a fault campaign."""
    return make(
        "faults",
        **_subject(result),
        MODEL=result.model,
        FAULTS=str(result.faults or ""),
        INJECTIONS=str(result.injections),
        WINDOW=_window(result),
    )


def _window(result: LeakageResult | FaultResult) -> str:
    return when(":" in result.window, result.window)


def _subject(result: LeakageResult | FaultResult) -> dict[str, str]:
    folder = folder_of(result)
    built_in = not folder or str(Path(folder).parent) in ("ciphers", "bench")
    return {
        "WITH": "" if built_in else _near(str(folder)),
        "ONLY": result.name,
        "OP": result.op,
        "CORE": _core(result),
        "CONFIG": when(not result.core and result.config != "default", result.config),
        "CC": _compiler(result),
        "SEED": str(result.seed),
    }


def _near(name: str) -> str:
    """Name a path as make would take it from here."""
    path = ROOT / name
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def _core_folders(result: Result) -> list[str]:
    platform = result.identity.platform if result.identity else {}
    return sorted(name for name in platform if name not in FOLDERS)


def _core(result: Result) -> str:
    """One of ours goes by its name, and a user's by its folder."""
    folder = next((n for n in _core_folders(result) if Path(n).name == result.core), None)
    ours = not folder or f"cores/{result.core}" in _core_folders(result)
    return result.core or "" if ours else _near(str(folder))


def _compiler(result: Result) -> str:
    """A compiler other than the usual one is among the sources."""
    sources = result.identity.sources if result.identity and "cc" in result.tools else {}
    return next((name for name in sources if _COMPILER.search(name)), "")
