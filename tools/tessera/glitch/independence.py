"""Decides whether the joint distribution of some bits depends on the secrets. No step samples."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from enum import StrEnum

import numpy as np

from tessera.glitch.symbolic import Graph, Secret
from tessera.support.arrays import Array

MOST_VARIABLES = 20
Reads = Mapping[int, frozenset[int]]


class Verdict(StrEnum):
    """What is known of some observations."""

    SECURE = "secure"
    LEAKS = "leaks"
    INCONCLUSIVE = "inconclusive"


def decide(graph: Graph, observed: Set[int]) -> Verdict:
    """Simplify, and enumerate what is left if it has every share of a secret."""
    reads = simplified(graph, observed)
    if not _exposed(graph, reads):
        return Verdict.SECURE
    verdict = Verdict.SECURE
    for part in independent_parts(graph, reads):
        seen = observed & part
        found = _enumerate(graph, reads, seen)
        if found is Verdict.INCONCLUSIVE and _a_few_leak(graph, reads, seen):
            return Verdict.LEAKS
        if found is Verdict.LEAKS:
            return found
        if found is Verdict.INCONCLUSIVE:
            verdict = found
    return verdict


def simplified(graph: Graph, observed: Set[int]) -> Reads:
    """Return what each bit behind the observed ones reads, after one rule has run out.

    If a uniform bit is not observed, and its only use is to be added to one function, then that
    function is itself a uniform bit, independent of all the rest, and reads nothing.
    """
    reads = _behind(graph.reads, observed)
    users: dict[int, set[int]] = {bit: set() for bit in reads}
    for bit, operands in reads.items():
        for operand in operands:
            users[operand].add(bit)
    uniform = graph.masks & reads.keys()
    pending = list(uniform)
    while pending:
        bit = pending.pop()
        if bit in observed or bit not in reads:
            continue
        if not users[bit]:
            user, operands = bit, reads.pop(bit)
        elif bit in uniform and len(users[bit]) == 1 and bit in graph.added[min(users[bit])]:
            (user,) = users[bit]
            operands, reads[user] = reads[user], frozenset()
            uniform.add(user)
            pending.append(user)
        else:
            continue
        for operand in operands:
            users[operand].remove(user)
        pending += operands
    return reads


def independent_parts(graph: Graph, reads: Reads) -> list[set[int]]:
    """Split bits into sets with no mask and no secret in common. Only those with shares count."""
    links: dict[int | Secret, list[int | Secret]] = defaultdict(list)
    for bit, operands in reads.items():
        for other in [graph.shares[bit][0]] if bit in graph.shares else list(operands):
            links[bit].append(other)
            links[other].append(bit)
    parts: list[set[int]] = []
    done: set[int | Secret] = set()
    for start in sorted(reads.keys() & graph.shares.keys()):
        if start not in done:
            queue: list[int | Secret] = [start]
            done.add(start)
            for each in queue:
                queue += (new := set(links[each]) - done)
                done |= new
            parts.append({each for each in queue if isinstance(each, int)})
    return parts


def _behind(reads: Reads, bits: Iterable[int]) -> dict[int, frozenset[int]]:
    found, pending = {}, list(bits)
    while pending:
        if (bit := pending.pop()) not in found:
            found[bit] = reads.get(bit, frozenset())
            pending += found[bit]
    return found


def _exposed(graph: Graph, bits: Iterable[int]) -> list[Secret]:
    present = defaultdict(set)
    for bit in bits:
        if bit in graph.shares:
            secret, index = graph.shares[bit]
            present[secret].add(index)
    return [secret for secret, indices in present.items() if len(indices) == len(secret.shares)]


def _a_few_leak(graph: Graph, reads: Reads, observed: Set[int]) -> bool:
    """Look for a leak in a small part of too many observations. Finding none proves nothing."""
    behind = {bit: _behind(reads, [bit]).keys() for bit in sorted(observed)}
    for secret in _exposed(graph, _behind(reads, observed)):
        shares = {bit for share in secret.shares for bit in share}
        near = sorted((b for b in behind if behind[b] & shares), key=lambda b: len(behind[b]))
        for count in range(1, len(near) + 1):
            found = _enumerate(graph, reads, set(near[:count]))
            if found is Verdict.LEAKS:
                return True
            if found is Verdict.INCONCLUSIVE:
                break
    return False


def _enumerate(graph: Graph, reads: Reads, observed: Set[int]) -> Verdict:
    reads = _behind(reads, observed)
    # The low bits of a difference depend on the low bits of its shares alone.
    secrets = []
    for secret in _exposed(graph, reads):
        width = 1 + max(i for share in secret.shares for i, b in enumerate(share) if b in reads)
        secrets.append(Secret([share[:width] for share in secret.shares], secret.arithmetic))
    if not secrets:
        return Verdict.SECURE
    free = {bit for bit, operands in reads.items() if not operands}
    free |= {bit for secret in secrets for share in secret.shares for bit in share}
    if len(free) > MOST_VARIABLES:
        return Verdict.INCONCLUSIVE
    cases = np.arange(1 << len(free))
    table = {bit: (cases >> i & 1).astype(bool) for i, bit in enumerate(free)}
    for bit in sorted(reads.keys() - free):
        table[bit] = np.zeros(len(cases), bool)
        for term in graph.functions[bit].terms:
            table[bit] ^= np.all([table[each] for each in term], axis=0)
    hidden = _ranks([_value(secret, table) for secret in secrets])
    seen = _ranks([table[bit] for bit in observed])
    # Every value of the secrets has equally many cases, which make one row.
    rows = seen[np.lexsort((seen, hidden))].reshape(hidden.max() + 1, -1)
    return Verdict.SECURE if (rows == rows[0]).all() else Verdict.LEAKS


def _value(secret: Secret, table: Mapping[int, Array]) -> Array:
    words = [sum(table[b].astype(int) << i for i, b in enumerate(each)) for each in secret.shares]
    if secret.arithmetic:
        return np.asarray((words[0] - words[1]) % (1 << len(secret.shares[0])))
    return np.asarray(np.bitwise_xor.reduce(words))


def _ranks(columns: list[Array]) -> Array:
    """Number the distinct rows from 0."""
    code = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if code.max() >> 40:
            code = np.unique(code, return_inverse=True)[1]
        code = code * (int(column.max()) + 1) + column
    return np.unique(code, return_inverse=True)[1]
