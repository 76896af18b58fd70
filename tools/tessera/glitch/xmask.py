"""Drives the masked ALU as the pipeline does. The control words are those of mask_decoder.sv."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import xor

from tessera.firmware.word_operations import multiply, transform
from tessera.glitch.concrete import in_trace
from tessera.glitch.machine import Machine, Word

# mask_op_t, from its lowest bit
_FIELDS = (
    *("right", "rotate", "to_arith", "arith_remask", "subtract", "invert_result", "invert_y"),
    *("invert_x", "field_mul", "bool_add", "bool_and", "arith", "affine", "shift", "bool_xor"),
)
_DISTANCE = 11
_PUBLIC = {"0": 0, "p": 0x8F1D_3AC6, "q": 0x52E7_B049}
_ONES = 0xFFFF_FFFF
_MATRIX = _PUBLIC["q"] << 32 | _PUBLIC["p"]


@dataclass(frozen=True)
class Operation:
    """An instruction on the operands a and b.

    `ports` says what arrives as x0, x1, y0 and y1: a share or a public word. `sharing` has a letter
    for the operands and one for the result: B for Boolean, A for arithmetic.
    """

    flags: str
    model: Callable[[int, int], int]
    ports: str = "a0 a1 b0 b1"
    sharing: str = "BB"
    route: str = "take_y_i"

    @property
    def late(self) -> bool:
        """Whether the result comes in the memory stage."""
        return self.flags.startswith(("bool_and", "bool_add", "field_mul"))


_UNARY = "a0 a1 0 0"
OPERATIONS = {
    "b.and": Operation("bool_and", lambda a, b: a & b),
    "b.ior": Operation("bool_and invert_x invert_y invert_result", lambda a, b: a | b),
    "b.add": Operation("bool_add", lambda a, b: a + b),
    "b.sub": Operation("bool_add invert_x invert_result", lambda a, b: a - b),
    "a2b": Operation("bool_add invert_x invert_result", lambda a, _: a, "a0 0 0 a1", "AB"),
    "b2a": Operation("bool_add to_arith", lambda a, _: a, _UNARY, "BA"),
    "f.mul": Operation("field_mul", multiply),
    "f.aff": Operation(
        "affine", lambda a, _: transform(a, _MATRIX), "a0 a1 p q", route="take_matrix_i"
    ),
    "f.sqr": Operation("affine", lambda a, _: multiply(a, a), _UNARY, route="take_square_i"),
    "b.mask": Operation("bool_xor", lambda *_: _PUBLIC["p"], "p 0 0 0"),
    "b.remask": Operation("bool_xor", lambda a, _: a, _UNARY),
    "b.not": Operation("bool_xor invert_result", lambda a, _: ~a, _UNARY),
    "b.xor": Operation("bool_xor", xor),
    "b.slli": Operation("shift", lambda a, _: a << _DISTANCE, _UNARY),
    "b.srli": Operation("shift right", lambda a, _: a >> _DISTANCE, _UNARY),
    "b.rori": Operation("shift rotate", lambda a, _: (a << 32 | a) >> _DISTANCE, _UNARY),
    "a.mask": Operation("arith arith_remask", lambda *_: _PUBLIC["p"], "0 0 p 0", "AA"),
    "a.remask": Operation("arith arith_remask", lambda a, _: a, "0 0 a0 a1", "AA"),
    "a.add": Operation("arith", lambda a, b: a + b, sharing="AA"),
    "a.sub": Operation("arith subtract", lambda a, b: a - b, sharing="AA"),
}


@dataclass
class Executed:
    """The shares that an instruction read and wrote."""

    operation: Operation
    a: list[Word]
    b: list[Word]
    result: list[Word]

    def is_right(self, trace: int) -> bool:
        """Compare one trace of a concrete run with the model."""

        def opened(shares: list[Word], sharing: str) -> int:
            first, second = (in_trace(share, trace) for share in shares)
            return (first - second if sharing == "A" else first ^ second) & _ONES

        takes, gives = self.operation.sharing[0], self.operation.sharing[1]
        expected = self.operation.model(opened(self.a, takes), opened(self.b, takes))
        return opened(self.result, gives) == expected & _ONES


def run(machine: Machine, program: Sequence[str], *, late_only: bool = False) -> list[Executed]:
    """Run lines such as `b.and x y`, or `nop`, with idle cycles before and after.

    x and y are secrets, r is x rotated by one bit, and z is the latest late result.
    """
    secrets = {
        (name, sharing): machine.share(32, 2, arithmetic=sharing == "A")
        for name in "xy"
        for sharing in "AB"
    }
    secrets["r", "B"] = [share[1:] + share[:1] for share in secrets["x", "B"]]
    done: list[Executed] = []
    executing = in_memory = None
    for line in ["nop", *program, "nop", "nop", "nop", "nop"]:
        if in_memory and in_memory.operation.late:
            in_memory.result = _shares(machine.read("late_result_o"))
            secrets["z", in_memory.operation.sharing[1]] = in_memory.result
        name, *operands = line.split()
        decoding = None
        if name != "nop":
            a, b = (secrets[each, OPERATIONS[name].sharing[0]] for each in (operands * 2)[:2])
            done.append(decoding := Executed(OPERATIONS[name], a, b, []))
        _decode(machine, decoding)
        _execute(machine, executing, late_only)
        in_memory, executing = executing, decoding
    return done


def _shares(pair: Word) -> list[Word]:
    return [pair[32:], pair[:32]]


def _decode(machine: Machine, instruction: Executed | None) -> None:
    machine.drive(x_i=0, y_i=0, take_x_i=0, take_y_i=0, take_matrix_i=0, take_square_i=0)
    if instruction:
        words = {name: machine.constant(value) for name, value in _PUBLIC.items()}
        words |= zip(("a0", "a1", "b0", "b1"), instruction.a + instruction.b, strict=True)
        x0, x1, y0, y1 = (words[name] for name in instruction.operation.ports.split())
        machine.drive(x_i=x1[::-1] + x0, y_i=y1[::-1] + y0, take_x_i=1)
        machine.drive(**{instruction.operation.route: 1})


def _execute(machine: Machine, instruction: Executed | None, late_only: bool) -> None:
    flags = instruction.operation.flags.split() if instruction else []
    machine.drive(op_i=sum(1 << _FIELDS.index(flag) for flag in flags), distance_i=_DISTANCE)
    if instruction and not instruction.operation.late and not late_only:
        instruction.result = _shares(machine.read("result_o"))
    busy = True
    while busy:
        busy = machine.is_high("busy_o")
        machine.drive(hold_i=int(busy))
        machine.tick()
