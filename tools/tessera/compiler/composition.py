"""Finds the operands of masked ANDs that need a refresh, over the whole run of a circuit.

This is the criterion of Belaïd, Goudarzi and Rivain, "Tight Private Circuits". Every sharing is an
XOR of fresh ones: inputs, and the outputs of ANDs and refreshes. Each fresh one gets a random tag,
so that linear relations between masks are linear relations between tags.
"""

import random
from collections import defaultdict
from collections.abc import Sequence

from tessera.compiler import graph as g
from tessera.compiler.graph import Graph, Op, Place
from tessera.compiler.specialise import Cycle

# An operand whose search grows past this many combinations is refreshed to be safe.
_LARGEST_SPAN = 4096

_Site = tuple[Graph, int, int]
_Uses = dict[int, list[tuple[int, _Site]]]


def add_refreshes(cycles: Sequence[Cycle], *, staggered: bool = False) -> None:
    """Mark operands in the graphs until no attack is left. `staggered` is for two time copies."""
    while True:
        uses = _Tagger(cycles, staggered).uses
        changed: set[tuple[Graph, int]] = set()
        for tag, partners in uses.items():
            settled = not any(site[:2] in changed for _, site in partners)
            if settled and _exposed(tag, [other for other, _ in partners], uses):
                changed |= _refresh_culprits(tag, uses)
        if not changed:
            return


def _refresh_culprits(tag: int, uses: _Uses) -> set[tuple[Graph, int]]:
    """Leave a sharing to as many of its ANDs as is safe, and return those that now refresh it."""
    sites: dict[_Site, list[int]] = defaultdict(list)
    for other, site in uses[tag]:
        sites[site].append(other)
    kept: set[int] = set()
    changed = set()
    for (graph, vertex, side), others in sites.items():
        if (graph, vertex) in changed:
            continue
        if _exposed(tag, [*kept, *others], uses):
            graph.refreshed.add((vertex, side))
            changed.add((graph, vertex))
        else:
            kept.update(others)
    return changed


def _exposed(tag: int, partners: Sequence[int], uses: _Uses) -> bool:
    """Say whether the operands that meet a sharing, or one that they turn into it, add up to it."""
    span = {0}
    waiting = list(partners)
    while waiting:
        other = waiting.pop()
        if other not in span:
            added = [other ^ each for each in span]
            span.update(added)
            if tag in span or len(span) > _LARGEST_SPAN:
                return True
            waiting += [partner for each in added for partner, _ in uses.get(tag ^ each, ())]
    return False


class _Tagger:
    """`uses[tag]` lists the ANDs of a sharing, each with the tag of its other operand."""

    def __init__(self, cycles: Sequence[Cycle], staggered: bool) -> None:
        self._random = random.Random(0)
        self.uses: _Uses = {}
        self._ports: dict[tuple[Place, int], int] = defaultdict(self._fresh)
        states: list[dict[Place, int]] = [{}]
        for cycle in cycles:
            states.append(self._cycle(cycle, states[-1]))
        if not staggered:
            return
        # Where the kind of cycle changes, each kind also runs idly on the other time copy's state.
        for step in range(1, len(cycles)):
            if cycles[step].graph is not cycles[step - 1].graph:
                self._cycle(cycles[step - 1], states[step])
                self._cycle(cycles[step], states[max(step - 1, 1)])

    def _cycle(self, cycle: Cycle, state: dict[Place, int]) -> dict[Place, int]:
        loaded = []
        for area, word in (vertex.place for vertex in cycle.graph.vertices if vertex.place):
            if area in (g.STATE, g.TABLE):
                loaded.append(state[g.NEXT, word] if area == g.STATE else 0)
            else:
                loaded.append(self._ports[(area, word), cycle.rows.get(area, 0)])
        places = [place for place, _ in cycle.graph.stores]
        return dict(zip(places, self._run(cycle.graph, loaded), strict=True))

    def _fresh(self) -> int:
        return self._random.getrandbits(128)

    def _run(self, graph: Graph, loaded: Sequence[int]) -> list[int]:
        tags: list[int] = []
        loads = iter(loaded)
        for number, vertex in enumerate(graph.vertices):
            operands = [tags[wire >> 1] for wire in vertex.operands if vertex.op is not Op.RESULT]
            if vertex.callee:
                tags += [0, *self._run(vertex.callee, operands)]
            elif vertex.op is Op.LOAD:
                tags.append(next(loads))
            elif vertex.op in (Op.XOR, Op.FLIP):
                tags.append(operands[0] ^ operands[1])
            elif vertex.op is Op.AND and not vertex.public:
                if not any(graph.vertices[wire >> 1].public for wire in vertex.operands):
                    self._multiply(graph, number, operands)
                tags.append(self._fresh())
            elif vertex.op is not Op.RESULT:
                tags.append(0)
        return [tags[wire >> 1] for _, wire in graph.stores]

    def _multiply(self, graph: Graph, vertex: int, operands: Sequence[int]) -> None:
        tags = [
            self._fresh() if (vertex, side) in graph.refreshed else operands[side]
            for side in (0, 1)
        ]
        for side in (0, 1):
            if tags[side]:
                self.uses.setdefault(tags[side], []).append((tags[1 - side], (graph, vertex, side)))
