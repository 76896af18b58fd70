"""Explains how a program on the simulator came to a bad end."""

import re

from tessera.simulator import Simulator

_TRAP_STATUS = 255
_TRAP = re.compile(rb"trap: (.*), mcause \w+, pc (0x\w+), mtval (0x\w+)\n\Z")


def explain_exit(simulator: Simulator, last_output: bytes) -> str:
    """Describe a trap, from the words of bsp/trap.c, or else give the exit status."""
    trap = _TRAP.search(last_output)
    if not trap or simulator.exit_code != _TRAP_STATUS:
        return f"exited with status {simulator.exit_code}"
    cause, pc, value = (part.decode(errors="replace") for part in trap.groups())
    return f"trapped: {cause} (mtval {value}) {_place(simulator, int(pc, 16))}"


def explain_hang(simulator: Simulator, limit: int) -> str:
    """Describe where a program was when its cycles ran out."""
    # The execute stage may hold a bubble, so ask the trace for an instruction that really ran.
    simulator.start_trace()
    simulator.run(64)
    trace = simulator.take_trace()
    place = _place(simulator, trace[-1].pc if trace else simulator.pc)
    return f"did not finish in {limit:,} cycles; it was {place}"


def _place(simulator: Simulator, pc: int) -> str:
    return f"at pc {pc:#010x} in {simulator.image.locate([pc])[pc]}"
