"""Probing security with glitches and transitions, over all cycles of a symbolic run."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, pairwise

from tessera.glitch.independence import Verdict, decide, independent_parts
from tessera.glitch.symbolic import Symbolic
from tessera.support.errors import TesseraError

Probes = dict[frozenset[int], tuple[int, int]]  # what is seen: on which net, in which cycle


@dataclass(frozen=True)
class Outcome:
    """A verdict, the number of maximal probes, and the probes that stand against `secure`."""

    verdict: Verdict
    probes: int
    where: tuple[str, ...] = ()


def check(run: Symbolic, order: int) -> Outcome:
    """Decide every set of `order` probes, or stop at one that leaks.

    Parts of the run with no mask or secret in common are independent, so each is taken alone.
    """
    graph, probes = run.graph, _probes(run)
    everything = {bit: graph.reads.get(bit, frozenset()) for bit in range(graph.size)}
    parts = [
        _maximal({seen & part: place for seen, place in reversed(probes.items())})
        for part in independent_parts(graph, everything)
    ]
    outcome = Outcome(Verdict.SECURE, sum(map(len, parts)))
    if not outcome.probes:
        raise TesseraError("no probe sees a share, so there is nothing to check")
    for part in filter(None, parts):
        for chosen in combinations(part, min(order, len(part))):
            verdict = decide(graph, frozenset().union(*chosen))
            if verdict is Verdict.LEAKS or verdict not in (Verdict.SECURE, outcome.verdict):
                places = (part[seen] for seen in chosen)
                where = (f"{run.circuit.name(net)} in cycle {cycle}" for net, cycle in places)
                outcome = Outcome(verdict, outcome.probes, tuple(where))
            if verdict is Verdict.LEAKS:
                return outcome
    return outcome


def _probes(run: Symbolic) -> Probes:
    """A probe sees all flip-flops and inputs behind its net, in its cycle and the one before."""
    probes: Probes = {}
    for cycle, both in enumerate(pairwise([{}, *run.cycles])):
        for net, cone in run.circuit.cones.items():
            seen = frozenset(bits[source] for bits in both for source in cone if source in bits)
            probes.setdefault(seen, (net, cycle))
    return probes


def _maximal(probes: Probes) -> Probes:
    kept: Probes = {}
    seeing: dict[int, list[frozenset[int]]] = defaultdict(list)
    for seen in sorted(filter(None, probes), key=len, reverse=True):
        if not any(seen <= other for other in seeing[min(seen)]):
            kept[seen] = probes[seen]
            for bit in seen:
                seeing[bit].append(seen)
    return kept
