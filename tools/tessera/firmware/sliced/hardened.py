"""Writes `<name>_bytes` for two time copies, in assembly that withstands one skipped instruction.

In C, one skipped move can give both copies the same wrong pointer, and whether that is noticed
depends on what the register held before. Here, whatever both copies depend on is done twice, by
instructions that do not read what they write. The rest touches one copy, or is itself a check.
The frame holds ra, the arguments, and a room for each port as in drivers/lanes.h.
"""

from collections.abc import Iterator

from tessera.compiler.machine import split
from tessera.compiler.protection import Protection
from tessera.firmware.sliced.signature import Signature

Lines = Iterator[str]
_ROOMS = 48  # bytes for ra and up to eight arguments


def _twice(*lines: str) -> Lines:
    return (line for line in lines for _ in range(2))


def _add(to: str, base: str, value: int) -> Lines:
    upper, lower = split(value)
    if upper:
        return _twice(f"lui t5, {upper}", f"addi t6, t5, {lower}", f"add {to}, {base}, t6")
    return _twice(f"addi {to}, {base}, {lower}")


def _argument(to: str, number: int) -> Lines:
    return _twice(f"lw {to}, {4 + 4 * number}(sp)")


def _loop(size: int, *body: str, step: int = 4) -> Lines:
    """Move t0 over `size` bytes. It ends on the pointer, so no skip makes it write beyond them."""
    yield from _add("t2", "t0", size)
    yield from ("1:", *body, f"addi t0, t0, {step}", "bltu t0, t2, 1b")


def _copy(size: int) -> Lines:
    """Copy from t1 to t0."""
    return _loop(size, "lw t3, 0(t1)", "addi t1, t1, 4", "sw t3, 0(t0)")


class Wrapper:
    """`name` calls `function`. `rooms` has the words of each port's room, or 0 for an array."""

    def __init__(
        self, name: str, function: str, ports: Signature, rooms: list[int], protection: Protection
    ) -> None:
        self._name, self._function, self._ports = name, function, ports
        self._protection = protection
        self._rooms = [_ROOMS + 4 * sum(rooms[:number]) for number in range(len(ports))]
        self._frame = _ROOMS + (4 * sum(rooms) + 15) // 16 * 16
        self._fail = f".L{name}.fail"

    def text(self) -> str:
        """Return its definition in C. The preprocessor fills in the names from the drivers."""
        name = self._name
        lines = [
            f'.pushsection .text.{name}, \\"ax\\"',
            *(".balign 4", f".globl {name}", f".type {name}, @function", f"{name}:"),
            *self._body(),
            *(f".size {name}, . - {name}", ".popsection"),
        ]
        quoted = (line.replace("{", '" TEXT(').replace("}", ') "') for line in lines)
        return "__asm__(\n" + "".join(f'    "{line}\\n"\n' for line in quoted) + ");\n"

    def _body(self) -> Lines:
        ports, done, end = self._ports, f".L{self._name}.done", f".L{self._name}.end"
        items = [number for number, port in enumerate(ports) if not port.array]
        outputs = [number for number in items if ports[number].output]
        yield from self._move_stack(-self._frame)
        yield from _twice("sw ra, 0(sp)", *(f"sw a{n}, {4 + 4 * n}(sp)" for n in range(len(ports))))
        yield "li a0, {TDMA_BAD_ADDRESS}"
        for number, port in enumerate(ports):
            if port.output or not port.array:
                yield from _argument("t0", number)
                yield from ("andi t1, t0, 3", f"bnez t1, {end}", f"beqz t0, {end}")
        for number in items:
            if number not in outputs:
                yield from self._slice(number)

        for number, port in enumerate(ports):
            to = f"a{number}"
            yield from _argument(to, number) if port.array else _add(to, "sp", self._rooms[number])
        # SEC: if the call is skipped, a0 is a pointer, which counts as an error.
        yield from (f"jal {self._function}", f"bnez a0, {self._fail}")

        # SEC: every output is checked in its room before the first one leaves, and again after.
        for number in outputs:
            yield from self._transpose(number, reverse=True)
            yield from _add("t0", "sp", self._staged(number, 0))
            yield from self._compare(number)
        for number in outputs:
            yield from (*_argument("t0", number), *_add("t1", "sp", self._staged(number, 0)))
            yield from (*_copy(self._size(number)), *_argument("t0", number))
            yield from self._compare(number)
        yield from (*_twice("li a0, 0"), f"{done}:", *_add("t0", "sp", _ROOMS))
        if items:
            stores = (f"sw zero, {4 * word}(t0)" for word in range(4))
            yield from _loop(self._frame - _ROOMS, *stores, step=16)
        yield from (f"{end}:", *_twice("lw ra, 0(sp)"), *self._move_stack(self._frame))
        yield from (*_twice("ret"), f"{self._fail}:")
        for number, port in enumerate(ports):
            if port.output:
                size = 4 * port.words if port.array else self._size(number)
                yield from (*_argument("t0", number), *_loop(size, "sw zero, 0(t0)"))
        yield f"j {done}"

    @staticmethod
    def _move_stack(by: int) -> Lines:
        yield from (*_twice("mv t0, sp"), *_add("sp", "t0", by))

    def _size(self, number: int) -> int:
        """The bytes of a port's items in one time copy."""
        return 4 * self._protection.lanes * self._ports[number].item_words

    def _staged(self, number: int, copy: int) -> int:
        return self._rooms[number] + 4 * self._ports[number].words + copy * self._size(number)

    def _slice(self, number: int) -> Lines:
        # SEC: each time copy loads the input for itself, so a skipped load spoils only one.
        for copy in range(2):
            yield from (*_add("t0", "sp", self._staged(number, copy)), *_argument("t1", number))
            yield from _copy(self._size(number))
        yield from self._transpose(number, reverse=False)

    def _compare(self, number: int) -> Lines:
        """Compare the items at t0 with the second time copy."""
        yield from (*_add("t1", "sp", self._staged(number, 1)), *_twice("li a0, {LANES_FAULT}"))
        loads = "lw t3, 0(t0)", "lw t4, 0(t1)", "addi t1, t1, 4"
        yield from _loop(self._size(number), *loads, f"bne t3, t4, {self._fail}")

    def _transpose(self, number: int, reverse: bool) -> Lines:
        """Writing the source resets the status, so an earlier job cannot stand for this one."""
        protection, fail = self._protection, self._fail
        places = self._staged(number, 0), self._rooms[number]
        source, destination = reversed(places) if reverse else places
        counts = protection.shares, protection.copies, self._ports[number].words
        shape = f"{{TDMA_SHAPE_OF{(*counts, 2 * protection.lanes)}}}"
        flags = "{TDMA_REVERSE}" if reverse else "{TDMA_FORWARD}"
        flags += " | {TDMA_COMPLEMENTARY}" * protection.complementary
        job = {"SOURCE": "a1", "SHAPE": "a2", "FLAGS": "a3", "DESTINATION": "a4"}
        *describe, start = (f"sw {value}, {{TDMA_{field}}}(t0)" for field, value in job.items())
        yield from (*_add("a1", "sp", source), *_add("a4", "sp", destination))
        yield from _twice(f"lui t0, %hi({shape})", f"addi a2, t0, %lo({shape})", f"li a3, {flags}")
        yield from _twice("lui t0, %hi({SOC_TDMA})", "li a0, {TDMA_BUSY}")
        yield from ("lw t1, {TDMA_RUNNING}(t0)", f"bnez t1, {fail}", *_twice(*describe), start)
        yield from ("1:", "lw t1, {TDMA_RUNNING}(t0)", "bnez t1, 1b") * 2
        yield from ("lw a0, {TDMA_STATUS}(t0)", f"bnez a0, {fail}")
        yield from _twice("li a0, {TDMA_NOT_RUN}")
        for field, value in job.items():
            yield from (f"lw t1, {{TDMA_{field}}}(t0)", f"bne t1, {value}, {fail}")
