"""Explains how a program came to a bad end."""

import re
from dataclasses import dataclass

from tessera.elf import RAM_BASE, Image
from tessera.simulator.soc import Simulator

_TRAP_STATUS, _GUEST_TRAP_STATUS = 255, 253
_WAITING_FOR_INPUT = {"uart_get", "uart_status"}
_TRAP = re.compile(rb"trap: (.*), mcause (0x[\da-f]+), pc (0x[\da-f]+), mtval (0x[\da-f]+)\n\Z")


@dataclass(frozen=True)
class Trap:
    """What bsp/trap.c printed: the cause's name, mcause, the PC and mtval."""

    name: str
    cause: int
    pc: int
    value: int

    def describe(self, image: Image) -> str:
        """Say what happened, and where in the source."""
        return f"trapped: {self.name} (mtval {self.value:#010x}) {_place(image, self.pc)}"


def find_trap(status: int | None, last_output: bytes) -> Trap | None:
    """Return the trap that ended a program, if one did."""
    found = _TRAP.search(last_output)
    if not found or status != _TRAP_STATUS:
        return None
    name, *numbers = found.groups()
    return Trap(name.decode(errors="replace"), *(int(number, 16) for number in numbers))


def explain_exit(simulator: Simulator, last_output: bytes) -> str:
    """Describe a trap, from the words of bsp/trap.c, or else give the exit status."""
    trap = find_trap(simulator.exit_code, last_output)
    text = trap.describe(simulator.image) if trap else f"exited with status {simulator.exit_code}"
    if simulator.exit_code == _GUEST_TRAP_STATUS and simulator.guest:
        text = f"trapped, or used an unmapped address, {_place(simulator.image, simulator.pc)}"
    return text + _damage(simulator)


def last_words(output: bytes) -> str:
    """Quote what a program printed before its end, such as a failed assertion."""
    text = _TRAP.sub(b"", output)[-200:].decode(errors="replace").strip()
    return f". It had printed {text!r}" if text else ""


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
    return f"{start} {_place(simulator.image, recent[-1])}{advice}"


def _damage(simulator: Simulator) -> str:
    """Point out overwritten code, which makes any other symptom misleading."""
    image = simulator.image
    code = image.memory[: image.symbols.get("__text_end", RAM_BASE) - RAM_BASE]
    if simulator.peek(RAM_BASE, len(code)) == code:
        return ""
    return ". It had overwritten its own code: look for a stray pointer"


def _place(image: Image, pc: int) -> str:
    return f"at pc {pc:#010x} in {image.locate([pc])[pc]}"
