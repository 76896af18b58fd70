"""Builds any S-box that is inversion in GF(256) between two affine maps, in 32 ANDs.

The middle is that of Boyar and Peralta, "A new combinational logic minimization technique with
applications to cryptology". The maps around it are found as by Biryukov, De Cannière, Braeken and
Preneel, "A Toolbox for Cryptanalysis: Linear and Affine Equivalence Algorithms".
"""

from collections.abc import Iterator, Sequence
from functools import cache

from tessera.compiler.algebra import Span, affine, truth_tables
from tessera.compiler.circuit import Module, Wire
from tessera.compiler.gates import Gates
from tessera.compiler.sums import Sums

BITS, ANDS = 8, 32
_BYTES = range(1 << BITS)
# Inversion commutes with scaling, so there are many pairs of maps, some with fewer XORs.
_SCALINGS = 32


def circuits(name: str, tables: Sequence[int]) -> Iterator[Module]:
    """Yield circuits for tables of eight inputs, if they span those of such an S-box."""
    ones, box = affine(BITS)[0], _box(tables)
    if (pole := _pole(box)) is None:
        return
    centred = [box[x ^ pole] ^ box[pole] for x in _BYTES]
    for scaling in range(1, _SCALINGS + 1):
        before = _linear_map(centred, scaling)
        if before is None:
            return
        masks = [
            sum((before[1 << i] >> bit & 1) << i + 1 for i in range(BITS)) | before[pole] >> bit & 1
            for bit in range(BITS)
        ]
        inverse = [_inverses()[before[x ^ pole]] for x in _BYTES]
        columns = [sum((inverse[x] >> bit & 1) << x for x in _BYTES) for bit in range(BITS)]
        after = Span([ones, *columns])
        yield _circuit(name, masks, [after.reduce(table)[1] for table in tables])


def resembles(tables: Sequence[int]) -> bool:
    """A quick test that all such S-boxes pass, and hardly any other."""
    return _pole(_box(tables)) is not None


def _box(tables: Sequence[int]) -> list[int]:
    """The entries, less the columns that are sums of others."""
    span = Span(affine(BITS)[:1])
    return _values([table for table in tables if span.add(table, 0)])


def _values(tables: Sequence[int]) -> list[int]:
    return [sum((table >> x & 1) << bit for bit, table in enumerate(tables)) for x in _BYTES]


@cache
def _inverses() -> list[int]:
    """Inversion in the basis that the middle uses."""
    identity = [2 << bit for bit in range(BITS)]
    return _values(truth_tables(_circuit("inversion", identity, identity)))


def _pole(box: Sequence[int]) -> int | None:
    """Find the input that is inverted as 0.

    For each input difference, one output difference occurs four times, and 0 is among those four.
    """
    suspects = set(_BYTES if sorted(box) == list(_BYTES) else ())
    for step in (1 << bit for bit in range(BITS)):
        differences = [box[x] ^ box[x ^ step] for x in _BYTES]
        suspects = {x for x in suspects if differences.count(differences[x]) == 4}
    return suspects.pop() if len(suspects) == 1 else None


def _linear_map(box: Sequence[int], scaling: int) -> dict[int, int] | None:
    """Find a linear A with A(1) = scaling, for which box(x) is linear in the inverse of A(x)."""
    # One more value decides A, unless it lies in a subfield with the first.
    for second in (1 << bit for bit in range(1, BITS)):
        for guess in _BYTES[1:]:
            if guess != scaling and (found := _follow(box, [(1, scaling), (second, guess)])):
                return found
    return None


def _follow(box: Sequence[int], guesses: Sequence[tuple[int, int]]) -> dict[int, int] | None:
    """Each value of the map on one side gives one on the other, until both are whole or clash."""
    inverses = _inverses()
    maps, images = ({0: 0}, {0: 0}), ({0}, {0})
    pending = [(0, x, value) for x, value in guesses]
    for side, x, value in pending:
        if x in maps[side] or value in images[side]:
            if maps[side].get(x) != value:
                return None
            continue
        added = {x ^ known: value ^ image for known, image in maps[side].items()}
        maps[side].update(added)
        images[side].update(added.values())
        across = box.index if side else box.__getitem__
        pending += [(1 - side, across(point), inverses[image]) for point, image in added.items()]
    return maps[0] if len(maps[0]) == len(_BYTES) else None


def _karatsuba(v: Sequence[int]) -> list[int]:
    """The masks of the nine sums that a multiplication in GF(16) takes of four bits."""
    halves = [v[:2], v[2:], [v[0] ^ v[2], v[1] ^ v[3]]]
    return [mask for first, second in halves for mask in (first ^ second, first, second)]


def _circuit(name: str, before: Sequence[int], after: Sequence[int]) -> Module:
    """A byte is a pair (A, B) over GF(16), and its inverse is (B, A) divided by its norm."""
    gates = Gates()
    inputs = [gates.input() for _ in range(BITS)]
    a, b = _karatsuba(before[:4]), _karatsuba(before[4:])
    squares = [a[8] ^ b[8], a[7] ^ b[7], a[3] ^ b[3], a[5] ^ b[5]]
    sums = Sums(gates, inputs).build([*a, *b, *squares])
    halves = sums[:9], sums[9:18]
    product = _multiply(gates, *halves)
    norm = list(map(gates.xor, product, sums[18:]))
    divisor = Sums(gates, _invert(gates, norm)).build(_karatsuba([2, 4, 8, 16]))
    inverse = [bit for half in reversed(halves) for bit in _multiply(gates, half, divisor)]
    return gates.module(name, inputs, Sums(gates, inverse).build(after))


def _multiply(gates: Gates, a: Sequence[Wire], b: Sequence[Wire]) -> list[Wire]:
    """Multiply in GF(16), given the Karatsuba sums."""

    def quarter(common: int, *others: int) -> list[Wire]:
        shared = gates.and_(a[common], b[common])
        return [gates.xor(shared, gates.and_(a[i], b[i])) for i in others]

    cross = quarter(8, 6, 7)
    return [
        bit for start in (0, 3) for bit in map(gates.xor, quarter(*range(start, start + 3)), cross)
    ]


def _invert(gates: Gates, n: Sequence[Wire]) -> list[Wire]:
    """Invert in GF(16), in five ANDs."""
    xor, and_ = gates.xor, gates.and_
    both, low, high = and_(n[0], n[2]), xor(n[0], n[1]), xor(n[2], n[3])
    u, v = xor(n[3], both), and_(xor(n[1], both), high)
    fourth, second = xor(and_(low, u), n[1]), xor(v, n[3])
    w = and_(n[3], xor(u, second))
    return [xor(xor(v, high), w), second, xor(low, and_(fourth, xor(u, w))), fourth]
