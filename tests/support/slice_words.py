"""Values as slice words, and back."""

from tessera.compiler.protection import Protection

LAYOUTS = [each for each in Protection.every() if each.time_copies == 1]
MASKED = [each for each in LAYOUTS if each.shares > 1]


def encode(layout, rng):
    width = 32 // layout.copies
    return rng.getrandbits(width) * (0xFFFFFFFF // (2**width - 1)) ^ layout.inversion


def value(layout, word):
    """Open a word, whose copies must agree. Each lane's value is at the place of its share 0."""
    word ^= layout.inversion
    width = 32 // layout.copies
    assert word >> width == word % 2 ** (32 - width)
    lanes = range(0, 32, layout.shares)
    return sum(((word >> i) % 2**layout.shares).bit_count() % 2 << i for i in lanes)


def rank(words):
    """The dimension of the space that the words span over GF(2)."""
    basis = []
    for word in words:
        for vector in basis:
            word = min(word, word ^ vector)
        if word:
            basis.append(word)
    return len(basis)
