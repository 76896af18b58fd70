"""The probing checks and their controls."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from tessera.glitch import fused, probing, xmask
from tessera.glitch.concrete import Concrete
from tessera.glitch.gates import Circuit
from tessera.glitch.machine import Machine
from tessera.glitch.symbolic import Symbolic
from tessera.support.errors import TesseraError

MASK_ALU, FUSED_AND = "mask_alu", "fused_and"
Executed = Sequence[xmask.Executed | fused.Executed]

# With both of its blinded registers gone, the adder would be a combinational loop.
_ADDER = r"g_domain\[1\]\.u_carry\.blinded_o$"
_PRODUCT = r"(u_mul|u_domain)\.(blinded_o|.*inner_q)$"
_REGISTERS = dict.fromkeys(("b.and", "b.ior", "b.add", "b.sub", "a2b"), _ADDER)
_REGISTERS |= {"b2a": r"opened_q", "f.mul": _PRODUCT}

# Each of the five follows each, itself included, and neighbours read the same shares.
_UNITS = ("b.and x y", "b.add y x", "a2b x", "b2a x", "f.mul y x")
_EVERY_PAIR = [_UNITS[int(i)] for i in "00102030411213142232433440"]
_ROUND_TRIP = ("b2a x", "nop", "a2b z", "nop", "b2a z")
_LAYOUTS = ((1, False), (2, True), (2, False), (4, True), (4, False))
_SAMPLES = 16


@dataclass(frozen=True)
class Check:
    """A program on a module. A control must leak."""

    name: str
    module: str
    drive: Callable[[Machine], Executed]
    order: int = 1
    control: bool = False
    removed: str | None = None

    def run(self, circuit: Circuit) -> probing.Outcome:
        """Make sure that the program computes what it should, and decide its security."""
        if self.removed:
            circuit = circuit.without_registers(self.removed)
        elif not self.control:
            verify(self.name, self.drive(Concrete(circuit, _SAMPLES, Random(0))))
        self.drive(machine := Symbolic(circuit))
        return probing.check(machine, self.order)


def verify(name: str, executed: Executed) -> None:
    """Fail unless the results of a concrete run are those of the instructions' models."""
    for number, each in enumerate(executed):
        if each.result and not all(map(each.is_right, range(_SAMPLES))):
            raise TesseraError(f"{name}: the netlist's result of instruction {number} is wrong")


def _xmask(name: str, program: Sequence[str]) -> Check:
    return Check(name, MASK_ALU, partial(xmask.run, program=program, late_only=True))


def _without(check: Check, registers: str) -> Check:
    return replace(check, name=f"{check.name}/no-register", control=True, removed=registers)


def _xmask_checks() -> Iterator[Check]:
    for name, registers in _REGISTERS.items():
        yield (alone := _xmask(name, [f"{name} x y"]))
        yield _without(alone, registers)
        if "b0" in xmask.OPERATIONS[name].ports:
            program = [f"{name} x x", f"{name} r x", "nop", f"{name} x z"]
            yield _xmask(f"{name}/dependent", program)
    yield _xmask("round-trip", _ROUND_TRIP)
    yield _xmask("back-to-back", _EVERY_PAIR)
    linear = [name for name, operation in xmask.OPERATIONS.items() if not operation.late]
    yield _xmask("linear", [f"{name} x y" for name in linear])


def _fused_checks() -> Iterator[Check]:
    programs = {
        "": ["and x y"],
        "/back-to-back": ["and x y", "or y x"],
        "/dependent": ["and x x", "nop", "and x z"],
    }
    for layout in (fused.Layout(shares, *copies) for shares in (2, 4) for copies in _LAYOUTS):
        for suffix, program in programs.items():
            drive = partial(fused.run, program=program, layout=layout)
            yield (
                check := Check(f"fused-{layout.name}{suffix}", FUSED_AND, drive, layout.shares - 1)
            )
            if layout.copies == 1 and not suffix:
                yield _without(check, _PRODUCT)
                name = f"{check.name}/order-{layout.shares}"
                yield replace(check, name=name, order=layout.shares, control=True)


CHECKS = {check.name: check for check in (*_xmask_checks(), *_fused_checks())}
