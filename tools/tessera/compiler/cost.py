"""What logic costs once it is masked."""

from collections import Counter

from tessera.compiler.circuit import Kind, Module

INSTRUCTIONS = {Kind.XOR: 1, Kind.AND: 8, Kind.MUX: 10}  # at two shares


def count_gates(module: Module) -> Counter[Kind]:
    """Count the gates of a module, with those of its instances."""
    counts = Counter(node.kind for node in module.nodes if node.kind in INSTRUCTIONS)
    for callee, calls in Counter(node.callee for node in module.nodes if node.callee).items():
        counts.update({kind: calls * count for kind, count in count_gates(callee).items()})
    return counts


def count_ands(module: Module) -> int:
    """Count ANDs, with one for each multiplexer."""
    counts = count_gates(module)
    return counts[Kind.AND] + counts[Kind.MUX]


def time(module: Module) -> int:
    """Estimate the instructions at two shares."""
    return sum(INSTRUCTIONS[kind] * count for kind, count in count_gates(module).items())


def price(module: Module) -> int:
    """Rank circuits by time, with more weight on ANDs, which cost more at four shares."""
    return time(module) + 8 * count_ands(module)
