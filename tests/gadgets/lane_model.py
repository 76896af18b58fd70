"""Exact checks of a gadget's assembled instructions, over one lane of a slice word.

A bit is a polynomial over GF(2): a set of monomials, each a set of variables (name, share). The
names "a" and "b" are the operands, and any other is a random word. No fault is flagged.
"""

from functools import cache, reduce
from itertools import combinations, product
from operator import xor

from tessera.firmware.disassembly import REGISTERS, custom_instruction

ZERO, ONE = frozenset(), frozenset([frozenset()])
BASE = {0x4033: "xor", 0x6033: "or", 0x7033: "and", 0x3033: "sltu", 0x0013: "addi"}
OPERANDS = {"a4": "a", "a5": "b"}


def decode(word):
    if text := custom_instruction(word):
        return text.replace(",", "").split()
    name = BASE[word & 0x707F]
    rd, rs1, rs2 = (REGISTERS[word >> position & 31] for position in (7, 15, 20))
    return name, rd, rs1, str(word >> 20) if name == "addi" else rs2


def add(x, y):
    return tuple(map(xor, x, y))


def multiply(p, q):
    return reduce(xor, ({m | n} for m in p for n in q), ZERO)


def sharing(name, shares):
    return tuple(frozenset([frozenset([(name, i)])]) for i in range(shares))


def execute(words, shares):
    """Yield each instruction's rd, and its words on rs1, on rs2, in the result and in rd before."""
    zero = (ZERO,) * shares
    registers = {r: sharing(name, shares) for r, name in OPERANDS.items()}
    registers |= {"zero": zero, "s11": zero}
    for count, word in enumerate(words):
        name, rd, *sources = decode(word)
        x, y = [*(zero if s.isdigit() else registers[s] for s in sources), zero, zero][:2]
        match name.rstrip("c168"):  # copy 0 is never inverted
            case "rbgsamp":
                z = sharing(f"r{count}", shares)
            case "subrot":
                z = x[-1:] + x[:-1]
            case "redl":
                z = x
            case "xor":
                z = add(x, y)
            case "and":
                z = tuple(map(multiply, x, y))
            case "ftchk":
                z = zero
            case "or" | "sltu" if x == y == zero:
                z = zero
            case "addi" if x == zero and sources[1] == "4095":
                z = (ONE,) * shares
            case _:
                raise NotImplementedError(name)
        yield rd, x, y, z, registers.get(rd)
        registers[rd] = z


def is_masked(bit):
    """A random variable that is added and occurs nowhere else makes a bit uniform."""
    alone = ZERO.union(*(m for m in bit if len(m) == 1))
    return any(name not in "ab" for name, _ in alone.difference(*(m for m in bit if len(m) > 1)))


def parities(bits, most):
    return [reduce(xor, some) for n in range(most) for some in combinations(bits, n + 1)]


@cache
def depends_on_secrets(bit, shares):
    """Count, for each pair of secrets, the shares and random words for which the bit is 1."""
    if is_masked(bit):
        return False
    names = sorted({"a", "b", *(name for name, _ in ZERO.union(*bit))})
    ones = dict.fromkeys(product((0, 1), repeat=2), 0)
    for words in product(product((0, 1), repeat=shares), repeat=len(names)):
        value = dict(zip(names, words, strict=True))
        terms = (all(value[name][i] for name, i in m) for m in bit)
        ones[sum(value["a"]) % 2, sum(value["b"]) % 2] += sum(terms) % 2
    return len(set(ones.values())) > 1


def leaks(words, shares, z):
    """List (instruction, place) wherever D - 1 bits of a word or a transition depend on a secret.

    Bits are jointly independent of the secrets exactly if all their parities are. The neighbours
    and the old z are every sum of a, b and z. A temporary may have held anything, so its first
    value must be public or freshly masked.
    """
    steps = list(execute(words, shares))
    related = [(ZERO,) * shares]
    output = next(step[3] for step in reversed(steps) if step[0] == z)
    for word in (sharing("a", shares), sharing("b", shares), output):
        related += [add(word, other) for other in related]
    earlier = related[:4]
    found = []

    def check(index, place, word, others):
        changes = [word, *(add(word, other) for other in others)]
        if any(depends_on_secrets(p, shares) for c in changes for p in parities(c, shares - 1)):
            found.append((index, place))

    last = len(steps) - 1
    for i, step in enumerate(steps):
        for k, place in enumerate(("rs1", "rs2", "result"), 1):
            check(i, place, step[k], [steps[i - 1][k]] if i else earlier)
            if i == last:
                check(i, f"next {place}", step[k], related)
        rd, _, _, new, old = step
        if old or rd == z:
            check(i, rd, new, earlier if rd == z else [old])
        elif set(new) - {ZERO, ONE} and not all(map(is_masked, parities(new, shares - 1))):
            found.append((i, rd))
    return found


def is_strongly_non_interfering(words, shares):
    """Any D - 1 probes need no more shares of an operand than there are probes inside."""
    *inner, output = (step[3] for step in execute(words, shares))
    wires = {bit: 1 for word in inner for bit in word} | dict.fromkeys(output, 0)

    @cache
    def needed(bit):
        return ZERO if is_masked(bit) else ZERO.union(*bit)

    for count in range(1, shares):
        for probes in combinations(wires, count):
            names = [name for name, _ in ZERO.union(*map(needed, parities(probes, count)))]
            if max(map(names.count, "ab")) > sum(map(wires.get, probes)):
                return False
    return True
