"""Finds the registers that are still needed after each block.

A call to one of the units follows the callee, so private conventions between helpers are kept.
One through a pointer follows all whose address is taken. Other code is taken to follow the ABI,
and where control goes to no known place all registers are needed.
"""

from collections.abc import Iterator, Sequence

from tessera.repair.code import Block, Line, Unit
from tessera.repair.decoding import GP, RA, SP, TP, Kind

_EVERY = frozenset(range(1, 32))
_KEPT = frozenset([SP, GP, TP, 8, 9, *range(18, 28)])
_ARGUMENTS, _RESULTS = frozenset(range(10, 18)), frozenset([10, 11])


class Graph:
    """Where control goes from each block."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.following: dict[Block, Block] = {}
        self.target: dict[Block, Block] = {}
        self._beside: dict[Block, list[Block]] = {}
        self.indirect: list[Block] = []
        labelled = [{name: b for b in unit.blocks for name in b.labels} for unit in units]
        pairs = list(zip(units, labelled, strict=True))
        exported = {name: own[name] for unit, own in pairs for name in unit.exported & set(own)}
        for unit, own in pairs:
            for section in unit.sections:
                self.following |= zip(section.blocks, section.blocks[1:], strict=False)
                self._beside |= dict.fromkeys(section.blocks, section.blocks)
            weak = {each.split()[1] for each in unit.declarations if each.startswith(".weak")}
            known = exported | {name: block for name, block in own.items() if name not in weak}
            pointed = ((own | exported).get(name) for name in unit.indirect)
            self.indirect += [block for block in pointed if block and not block.data]
            for block in (each for each in unit.blocks if each.lines):
                if target := known.get(block.lines[-1].step.target or ""):
                    self.target[block] = target
        self.resumes: dict[Block, list[Block]] = {}
        for block, following in self.following.items():
            if block.ending is Kind.CALL:
                for each in self.reached(self.callees(block)):
                    if each.ending is Kind.RETURN:
                        self.resumes.setdefault(each, []).append(following)

    def callees(self, block: Block) -> list[Block]:
        """Return the blocks of the units to which a call or a jump may lead."""
        return [self.target[block]] if block in self.target else self.indirect

    def reached(self, entries: Sequence[Block]) -> Iterator[Block]:
        """Yield the blocks of the functions that begin at some entries, without their callees."""
        seen, waiting = set(entries), list(entries)
        while waiting:
            yield (block := waiting.pop())
            if block.ending is Kind.RETURN:
                continue
            onward = [] if block.ending is Kind.JUMP else [self.following.get(block)]
            onward += self.callees(block) if block.ending in (Kind.BRANCH, Kind.JUMP) else []
            onward += self._beside[block] if block.ending is Kind.UNKNOWN else []
            for each in onward:
                if each and each not in seen:
                    seen.add(each)
                    waiting.append(each)


def before(lines: Sequence[Line], needed: frozenset[int]) -> list[frozenset[int]]:
    """Return the registers needed before each line, and last those `needed` after them all."""
    found = [needed]
    for line in reversed(lines):
        found.append(found[-1] - line.writes | line.reads)
    return found[::-1]


def needed_after(units: Sequence[Unit]) -> dict[Block, frozenset[int]]:
    """Return those registers for every block."""
    graph, blocks = Graph(units), [block for unit in units for block in unit.blocks]
    entry: dict[Block, frozenset[int]] = dict.fromkeys(blocks, frozenset())

    def at(block: Block | None) -> frozenset[int]:
        return entry[block] if block else _EVERY

    def after(block: Block) -> frozenset[int]:
        following, target = graph.following.get(block), graph.target.get(block)
        entered = frozenset[int]().union(*map(at, graph.callees(block)))
        match block.ending:
            case Kind.BRANCH:
                return at(following) | at(target)
            case Kind.JUMP:
                return at(target) if target else entered | _ARGUMENTS | _KEPT | {RA}
            case Kind.CALL if target:
                # The callee may leave by a jump that is not followed back.
                return at(target) | at(following) - _ARGUMENTS - {RA}
            case Kind.CALL:
                return entered | _ARGUMENTS | {SP, GP, TP} | at(following) - {RA}
            case Kind.RETURN:
                return _KEPT.union(_RESULTS, *map(at, graph.resumes.get(block, [])))
            case Kind.UNKNOWN:
                return _EVERY
        return at(following)

    changed = True
    while changed:
        changed = False
        for block in reversed(blocks):
            needed = before(block.lines, after(block))[0]
            changed |= needed != entry[block]
            entry[block] = needed
    return {block: after(block) for block in blocks}
