"""Runs the compiler's own output on random masked inputs, and compares it with the circuit.

Gadgets and the run-time helpers are modelled by what they compute. Their code is tested on the RTL.
Of several harts only the first is modelled, because all do the same.
"""

import operator
import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from tessera.compiler.circuit import Circuit
from tessera.compiler.driver import Function
from tessera.compiler.machine import FLAGS, SAVED, Line
from tessera.compiler.protection import Protection
from tessera.compiler.simulate import simulate
from tessera.support.errors import TesseraError

_WORD = 0xFFFFFFFF
_WITHOUT_EFFECT = ("label", "compose_enter", "compose_release", "sl_fused_begin", "wipe_frame")
_LANES_CHECKED, _MOST_RUNS = 32, 2
_TABLE, _STACK, _PORT_SPACING = 0x1000_0000, 0x2000_0000, 0x0100_0000


def check(function: Function, circuit: Circuit) -> None:
    """Fail unless the function gives the circuit's outputs in every lane."""
    protection, rng = function.protection, random.Random(0)
    for _ in range(min(_LANES_CHECKED // protection.lanes, _MOST_RUNS)):
        core = _Core(function, rng)
        addresses = {p.name: _STACK + (n + 1) * _PORT_SPACING for n, p in enumerate(circuit.ports)}
        inputs = {
            port.name: [rng.getrandbits(protection.lanes) for _ in range(function.words[port.name])]
            for port in circuit.ports
            if not port.output
        }
        for name, bits in inputs.items():
            for index, lanes in enumerate(bits):
                word = core.masked(_spread(protection, lanes))
                core.memory[addresses[name] + function.word_bytes * index] = word
        core.registers.update({f"a{n}": address for n, address in enumerate(addresses.values())})
        kept = {name: core.registers[name] for name in ("sp", *SAVED)}
        core.run(function.lines)

        wrong = [name for name, value in kept.items() if core.registers[name] != value]
        if core.registers["a0"] != 0:
            wrong.append("its result")
        outputs = simulate(circuit, inputs, protection.lanes)
        for port in (port for port in circuit.ports if port.output):
            width = len(port.wires)
            rows = {cycle.rows.get(port.name, 0) for cycle in function.cycles}
            for index in (row * width + bit for row in rows for bit in range(width)):
                word = core.memory[addresses[port.name] + function.word_bytes * index]
                if core.opened(word) != _spread(protection, outputs[port.name][index]):
                    wrong.append(f"bit {index} of {port.name}")
        if wrong:
            raise TesseraError(
                f"the code for {circuit.name} differs from the circuit in {wrong[0]}; "
                "this is a bug in the compiler"
            )


def _spread(protection: Protection, lanes: int) -> int:
    """Put a bit for each lane in share 0 of all its copies."""
    places = range(0, 32, protection.shares)
    return sum((lanes >> n % protection.lanes & 1) << place for n, place in enumerate(places))


class _Core:
    """Registers and memory, which hold noise until they are written."""

    def __init__(self, function: Function, rng: random.Random) -> None:
        self._protection, self._rng = function.protection, rng
        self._first, self._inversion = self._protection.first_shares, self._protection.inversion
        self._leading = self._protection.leading
        self.registers: dict[str, int] = defaultdict(lambda: rng.getrandbits(32), sp=_STACK)
        self.memory: dict[int, int] = defaultdict(lambda: rng.getrandbits(32))
        self.memory.update({_TABLE + 4 * n: word for n, word in enumerate(function.table)})
        self._routines = {routine.name: routine.lines for routine in function.routines.values()}
        inversion, every_share = self._inversion, 2**self._protection.shares - 1

        def product(a: int, b: int) -> int:
            return self.masked(self.opened(a) & self.opened(b))

        def fused(a: int, b: int, inversions: int) -> int:
            flips = [self._first * (inversions >> bit & 1) for bit in range(3)]
            return product(self._checked(a) ^ flips[0], self._checked(b) ^ flips[1]) ^ flips[2]

        self._operations: dict[str, Callable[..., int]] = {
            **dict.fromkeys(("add", "addi"), operator.add),
            **dict.fromkeys(("mv", "li"), operator.pos),
            "sl_and": product,
            "sl_nina": lambda a, b: product(self._checked(a), self._checked(b)),
            "sl_fused": fused,
            "sl_fused_check": lambda: 0,
            "sub": operator.sub,
            "lui": lambda upper: upper << 12,
            "lw": lambda base, offset: self.memory[base + offset],
            "not": operator.invert,
            "and": operator.and_,
            "or": operator.or_,
            "xor": operator.xor,
            "andn": lambda a, b: a & ~b,
            "orn": lambda a, b: a | ~b,
            "xnor": lambda a, b: ~(a ^ b),
            "sl_xor": lambda a, b: a ^ b ^ inversion,
            "sl_and_bits": lambda a, b: (a ^ inversion) & (b ^ inversion) ^ inversion,
            "sl_refresh": lambda a: self.masked(self.opened(a)),
            "sl_open": lambda a: self.opened(a) * every_share ^ inversion,
        }

    def _parity(self, word: int) -> int:
        for distance in (2, 1)[2 - self._protection.shares // 2 :]:
            word ^= word >> distance
        return word & self._first

    def _checked(self, word: int) -> int:
        direct, width = word ^ self._inversion, 32 // self._protection.copies
        self.registers[FLAGS] |= (direct ^ direct >> width) % 2 ** (32 - width)
        return word

    def opened(self, word: int) -> int:
        """Return each lane's value in the place of its share 0."""
        return self._parity(word ^ self._inversion)

    def masked(self, value: int) -> int:
        """Undo `opened`, with a fresh mask."""
        width = 32 // self._protection.copies
        noise = self._rng.getrandbits(width) * (_WORD // ((1 << width) - 1))
        return value ^ noise ^ self._parity(noise) ^ self._inversion

    def run(self, lines: Sequence[Line]) -> None:
        """Run a routine up to its return, which must find its return address."""
        registers, back, skip_to = self.registers, self.registers["ra"], None
        for line in lines:
            if skip_to or line.op in _WITHOUT_EFFECT:
                skip_to = None if line.op == "label" and line.label == skip_to else skip_to
                continue
            values = [registers[source] for source in line.sources]
            values += [line.constant] if line.constant is not None else []
            if line.op in self._operations:
                registers[str(line.result)] = self._operations[line.op](*values) & _WORD
            elif line.op == "sw":
                self.memory[values[1] + values[2]] = values[0]
            elif line.op == "la":
                registers[str(line.result)] = _TABLE + int(str(line.label).rpartition(" ")[2])
            elif line.op in ("j", "beqz", "bnez"):
                skip_to = line.label if any(values) == (line.op == "bnez") else None
            elif line.op == "jal":
                registers["ra"] = self._rng.getrandbits(32)
                self._call(str(line.label))
            elif registers["ra"] == back:
                return
            if line.far and line.op != "lw":
                registers["ra"] = self._rng.getrandbits(32)
        raise TesseraError("a routine lost its return address; this is a bug in the compiler")

    def _call(self, label: str) -> None:
        if label in self._routines:
            self.run(self._routines[label])
            return
        protection, memory, leading = self._protection, self.memory, self._leading
        pointers = [self.registers[f"a{number}"] for number in range(3)]
        width = 32 // protection.copies
        for offset in range(0, 4 * self.registers["a3"], 4):
            first, second, third = (pointer + offset for pointer in pointers)
            if label == ".Lmerge":
                memory[first] = memory[second] & leading | memory[third] & ~leading
            elif label == ".Lcompare":
                difference = (memory[first] ^ memory[second] >> width // 2) & leading
                self.registers[FLAGS] |= self._parity(difference)
            elif label == ".Lcheck":
                self._checked(memory[first])
            else:
                memory[first] = 0
