"""Names the places on the chip where a leak can be, and says what a leak there means."""

from enum import Enum
from fnmatch import fnmatchcase

import numpy as np

from tessera.firmware.disassembly import REGISTERS
from tessera.gates.soc import GateSoc
from tessera.support.arrays import Array
from tessera.toolchain import rtl

# Outputs of another core that may show anything while they are not in use
_IDLE_PORTS = ("address", "write_data", "result_o")


class Rule(Enum):
    """The rule that was broken with the usual remedy, and whether any core would leak there."""

    REGISTER = (
        "A register that held one share was overwritten with the other (rule 2): clear it first.",
        True,
    )
    STORED = (
        "A RAM word that held one share was overwritten with the other (rule 2): clear it first.",
        True,
    )
    OPERAND = (
        "Two shares followed one another on an operand port (rule 1): put an instruction between.",
        True,
    )
    BUS = "Two shares followed one another on a bus (rule 1): put an instruction between.", True
    WHOLE_WORD = (
        "RAM reads the whole word for a byte or halfword (rule 3): put an instruction between "
        "accesses to words that hold the two shares.",
        False,
    )
    RAM_READ = (
        "RAM reads a word even to store over it, and these two held shares (rule 5): put an "
        "instruction between.",
        False,
    )
    GLITCH = (
        "These values reach one gate in one cycle, where a glitch can combine them (rule 6): "
        "put an instruction between theirs, or refresh one.",
        False,
    )
    UNMASKED = (
        "A value depends on a secret with no mask to cover it (rule 4): keep the shares apart, or "
        "add a fresh mask first.",
        True,
    )
    UNIT = (
        "The gates of a unit combine shares that one instruction or two neighbours read (rules 1 "
        "and 4): separate the instructions, or refresh an operand.",
        False,
    )
    FOREIGN = (
        "The gates of this core combine two shares. A multiplexer or an idle unit may do so for "
        "registers that neither instruction names: move one share, or clear it.",
        False,
    )
    ADDRESS = "An address depends on a secret: compute the value, or mask the index.", True
    BRANCH = "The program's path depends on a secret: compute both ways, and select by mask.", True
    TOGETHER = (
        "Enough shares are on these wires in one cycle for a test of this order: use more shares.",
        True,
    )
    TWO_CYCLES = (
        "These two values reveal a secret together: use more shares, or refresh before combining.",
        True,
    )

    def __init__(self, sentence: str, any_core: bool) -> None:
        self.any_core = any_core
        where = "Any core would leak here." if any_core else "Another core may not leak here."
        self.advice = f"{sentence} {where}"


def kind(signal: str, soc: GateSoc) -> str:
    """Say what kind of place a signal is. The table in rtl/signals.toml knows only our own."""
    if signal in soc.registers:
        return "register"
    if soc.core and (signal.startswith("u_core.") or signal in _IDLE_PORTS):
        return "unit"
    table = rtl.table("signals.toml")["places"]
    found = (name for name, globs in table.items() if any(fnmatchcase(signal, g) for g in globs))
    return next(found, "unit")


def ranks(soc: GateSoc) -> Array:
    """Rank the nets as names for a leak: what software stores, flip-flops, named ones, the rest."""
    netlist = soc.netlist
    rank = np.full(len(netlist.probes), 4, np.uint8)
    for nets in netlist.signals.values():
        rank[nets] = 3
    rank[netlist.flip_flops] = 2
    for name, nets in netlist.signals.items():
        if name in soc.registers:
            rank[nets] = 0
        elif name.endswith("[changed]"):
            rank[nets] = 1
    return rank


def label(signal: str, soc: GateSoc) -> str:
    """Give a register the name that software knows, and leave other signals as they are."""
    if signal not in soc.registers:
        return signal
    number, hart = soc.registers[signal]
    return REGISTERS[number] + (f" of hart {hart}" if hart else "")
