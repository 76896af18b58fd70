"""Verilog's operators on words, as gates. Words start at their lowest bit."""

from collections.abc import Callable, Sequence
from functools import reduce

from tessera.compiler.circuit import FALSE, TRUE, Module, Wire
from tessera.compiler.gates import Gates

Word = list[Wire]


def _add_bits(gates: Gates, a: Wire, b: Wire, carry: Wire) -> Word:
    if min(a, b, carry) <= TRUE:
        constant, a, b = sorted((a, b, carry))
        return [gates.xor(a, b) ^ constant, gates.and_(a ^ constant, b ^ constant) ^ constant]
    differs = gates.xor(a, carry)
    return [gates.xor(differs, b), gates.xor(gates.and_(differs, gates.xor(b, carry)), carry)]


def _full_adder() -> Module:
    gates = Gates()
    inputs = [gates.input() for _ in range(3)]
    return gates.module("full_adder", inputs, _add_bits(gates, *inputs))


FULL_ADDER = _full_adder()


def extend(word: Sequence[Wire], width: int, signed: bool) -> Word:
    """Cut or extend a word to a width."""
    return [*word, *[word[-1] if signed and word else FALSE] * width][:width]


def _invert(word: Word) -> Word:
    return [wire ^ 1 for wire in word]


def _add(gates: Gates, a: Word, b: Word, carry: Wire = FALSE) -> Word:
    """The sum, with the carry as one more bit."""
    total = []
    for x, y in zip(a, b, strict=True):
        general = len({0, x >> 1, y >> 1, carry >> 1}) == 4
        bits = x, y, carry
        bit, carry = gates.call(FULL_ADDER, bits) if general else _add_bits(gates, *bits)
        total.append(bit)
    return [*total, carry]


def _subtract(gates: Gates, a: Word, b: Word) -> Word:
    """The difference, with a >= b as one more bit."""
    return _add(gates, a, _invert(b), TRUE)


def _negate_if(gates: Gates, word: Word, condition: Wire) -> Word:
    flipped = [gates.xor(wire, condition) for wire in word]
    return _add(gates, flipped, [FALSE] * len(word), condition)[:-1]


def _multiply(gates: Gates, a: Word, b: Word) -> Word:
    total = [FALSE] * len(a)
    for i, bit in enumerate(b):
        row = [gates.and_(wire, bit) for wire in a[: len(a) - i]]
        total[i:] = _add(gates, total[i:], row)[:-1]
    return total


def _divide(gates: Gates, a: Word, b: Word, signed: bool) -> tuple[Word, Word]:
    sign_a, sign_b = (a[-1], b[-1]) if signed else (FALSE, FALSE)
    a, b = _negate_if(gates, a, sign_a), _negate_if(gates, b, sign_b)
    quotient: Word = []
    rest = [FALSE] * len(a)
    for bit in reversed(a):
        rest = [bit, *rest[:-1]]
        *less, fits = _subtract(gates, rest, b)
        rest = [gates.mux(fits, low, high) for low, high in zip(rest, less, strict=True)]
        quotient.insert(0, fits)
    return _negate_if(gates, quotient, gates.xor(sign_a, sign_b)), _negate_if(gates, rest, sign_a)


def _shift_right(gates: Gates, word: Word, amount: Word, fill: Wire, width: int) -> Word:
    for bit in reversed(range(len(amount))):
        step = 1 << bit
        moved = [*word[step:], *[fill] * min(step, len(word))]
        needed = range(min(len(word), width + step - 1))
        word = [gates.mux(amount[bit], word[i], moved[i]) for i in needed]
    return [*word, *[fill] * width][:width]


def _shift(gates: Gates, kind: str, a: Word, b: Word, signs: Sequence[bool], width: int) -> Word:
    a = extend(a, max(len(a), width), signs[0] and kind != "$shiftx")

    def left(amount: Word) -> Word:
        return _shift_right(gates, a[:width][::-1], amount, FALSE, width)[::-1]

    if kind in ("$shl", "$sshl"):
        return left(b)
    right = _shift_right(gates, a, b, a[-1] if kind == "$sshr" and signs[0] else FALSE, width)
    if kind in ("$shr", "$sshr") or not signs[1]:
        return right
    pairs = zip(right, left(_negate_if(gates, b, TRUE)), strict=True)
    return [gates.mux(b[-1], low, high) for low, high in pairs]


def operate(
    gates: Gates, kind: str, a: Word, b: Word, signs: Sequence[bool], width: int
) -> Word | None:
    """Build one of Yosys's word cells, or return None if there is no such operator."""
    if kind in ("$shl", "$sshl", "$shr", "$sshr", "$shift", "$shiftx"):
        return _shift(gates, kind, a, b, signs, width)
    signed = signs[0] and (signs[1] or not b)
    x, y = (extend(word, max(len(a), len(b), width), signed) for word in (a, b))

    def any_of(word: Word) -> Wire:
        return reduce(gates.or_, word, FALSE)

    def differ() -> Wire:
        return any_of(list(map(gates.xor, x, y)))

    def at_least(p: Word, q: Word) -> Wire:
        return _subtract(gates, [*p[:-1], p[-1] ^ signed], [*q[:-1], q[-1] ^ signed])[-1]

    operators: dict[str, Callable[[], Word]] = {
        "$add": lambda: _add(gates, x, y),
        "$sub": lambda: _subtract(gates, x, y),
        "$neg": lambda: _negate_if(gates, x, TRUE),
        "$mul": lambda: _multiply(gates, x, y),
        "$div": lambda: _divide(gates, x, y, signed)[0],
        "$mod": lambda: _divide(gates, x, y, signed)[1],
        "$eq": lambda: [differ() ^ 1],
        "$ne": lambda: [differ()],
        "$ge": lambda: [at_least(x, y)],
        "$lt": lambda: [at_least(x, y) ^ 1],
        "$le": lambda: [at_least(y, x)],
        "$gt": lambda: [at_least(y, x) ^ 1],
        "$logic_not": lambda: [any_of(a) ^ 1],
        "$logic_and": lambda: [gates.and_(any_of(a), any_of(b))],
        "$logic_or": lambda: [any_of(a + b)],
        "$reduce_or": lambda: [any_of(a)],
        "$reduce_and": lambda: [any_of(_invert(a)) ^ 1],
        "$reduce_xor": lambda: [reduce(gates.xor, a)],
        "$reduce_xnor": lambda: [reduce(gates.xor, a) ^ 1],
    }
    aliases = {"$eqx": "$eq", "$nex": "$ne", "$reduce_bool": "$reduce_or"}
    operator = operators.get(aliases.get(kind, kind))
    return extend(operator(), width, False) if operator else None
