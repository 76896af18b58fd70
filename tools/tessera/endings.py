"""Explains how a program on the simulator came to a bad end."""

import re

from tessera.elf import RAM_BASE
from tessera.simulator import Simulator

_TRAP_STATUS = 255
_WAITING_FOR_INPUT = {"uart_get", "uart_status"}
_TRAP = re.compile(rb"trap: (.*), mcause \w+, pc (0x\w+), mtval (0x\w+)\n\Z")


def explain_exit(simulator: Simulator, last_output: bytes) -> str:
    """Describe a trap, from the words of bsp/trap.c, or else give the exit status."""
    trap = _TRAP.search(last_output)
    if not trap or simulator.exit_code != _TRAP_STATUS:
        return f"exited with status {simulator.exit_code}{_damage(simulator)}"
    cause, pc, value = (part.decode(errors="replace") for part in trap.groups())
    return f"trapped: {cause} (mtval {value}) {_place(simulator, int(pc, 16))}{_damage(simulator)}"


def explain_hang(simulator: Simulator, limit: int, input_advice: str = "") -> str:
    """Describe where a program was when its cycles ran out, and what may help."""
    # The execute stage may hold a bubble, so ask the trace for an instruction that really ran.
    simulator.start_trace()
    simulator.run(64)
    recent = [record.pc for record in simulator.take_trace()] or [simulator.pc]
    start = f"did not finish in {limit:,} cycles; it was"
    damage = _damage(simulator)
    functions = {place.function for place in simulator.image.locate(recent).values()}
    if not damage and functions == _WAITING_FOR_INPUT:
        return f"{start} waiting for input from the UART{input_advice}"
    advice = damage or ". CYCLES= or --cycles raises the limit"
    return f"{start} {_place(simulator, recent[-1])}{advice}"


def _damage(simulator: Simulator) -> str:
    """Point out overwritten code, which makes any other symptom misleading."""
    image = simulator.image
    code = image.memory[: image.symbols.get("__text_end", RAM_BASE) - RAM_BASE]
    if simulator.peek(RAM_BASE, len(code)) == code:
        return ""
    return ". It had overwritten its own code: look for a stack overflow or a stray pointer"


def _place(simulator: Simulator, pc: int) -> str:
    return f"at pc {pc:#010x} in {simulator.image.locate([pc])[pc]}"
