"""Finds the registers that are still needed after each block.

A call to one of the units follows the callee, so private conventions between helpers are kept.
Anything else is taken to follow the ABI, and where control goes to no known place all are needed.
"""

from collections.abc import Iterator, Sequence

from tessera.repair.code import Block, Unit
from tessera.repair.decoding import GP, RA, SP, TP, Kind

_EVERY = frozenset(range(1, 32))
_KEPT = frozenset([SP, GP, TP, 8, 9, *range(18, 28)])
_ARGUMENTS, _RESULTS = frozenset(range(10, 18)), frozenset([10, 11])


class _Graph:
    def __init__(self, units: Sequence[Unit]) -> None:
        self.following: dict[Block, Block] = {}
        self.target: dict[Block, Block] = {}
        self._beside: dict[Block, list[Block]] = {}
        labelled = [{name: b for b in unit.blocks for name in b.labels} for unit in units]
        exported = {
            n: own[n] for unit, own in zip(units, labelled, strict=True) for n in unit.exported
        }
        for unit, own in zip(units, labelled, strict=True):
            for section in unit.sections:
                self.following |= zip(section.blocks, section.blocks[1:], strict=False)
                self._beside |= dict.fromkeys(section.blocks, section.blocks)
            weak = {each.split()[1] for each in unit.declarations if each.startswith(".weak")}
            known = exported | {name: block for name, block in own.items() if name not in weak}
            for block in (each for each in unit.blocks if each.lines):
                if target := known.get(block.lines[-1].step.target or ""):
                    self.target[block] = target
        self.resumes: dict[Block, list[Block]] = {}
        for block, callee in self.target.items():
            if block.ending is Kind.CALL and block in self.following:
                for each in self._returns(callee):
                    self.resumes.setdefault(each, []).append(self.following[block])

    def _returns(self, entry: Block) -> Iterator[Block]:
        seen, waiting = {entry}, [entry]
        while waiting:
            block = waiting.pop()
            if block.ending is Kind.RETURN:
                yield block
                continue
            onward = [] if block.ending is Kind.JUMP else [self.following.get(block)]
            onward += [] if block.ending is Kind.CALL else [self.target.get(block)]
            onward += self._beside[block] if block.ending is Kind.UNKNOWN else []
            for each in onward:
                if each and each not in seen:
                    seen.add(each)
                    waiting.append(each)


def needed_after(units: Sequence[Unit]) -> dict[Block, frozenset[int]]:
    """Return those registers for every block."""
    graph, blocks = _Graph(units), [block for unit in units for block in unit.blocks]
    before: dict[Block, frozenset[int]] = dict.fromkeys(blocks, frozenset())

    def at(block: Block | None) -> frozenset[int]:
        return before[block] if block else _EVERY

    def after(block: Block) -> frozenset[int]:
        following, target = graph.following.get(block), graph.target.get(block)
        match block.ending:
            case Kind.BRANCH:
                return at(following) | at(target)
            case Kind.JUMP:
                return at(target) if target else _ARGUMENTS | _KEPT | {RA}
            case Kind.CALL if target:
                # The callee may leave by a jump that is not followed back.
                return at(target) | at(following) - _ARGUMENTS - {RA}
            case Kind.CALL:
                return _ARGUMENTS | {SP, GP, TP} | at(following) - {RA}
            case Kind.RETURN:
                return _KEPT.union(_RESULTS, *map(at, graph.resumes.get(block, [])))
            case Kind.UNKNOWN:
                return _EVERY
        return at(following)

    changed = True
    while changed:
        changed = False
        for block in reversed(blocks):
            needed = after(block)
            for line in reversed(block.lines):
                needed = needed - line.writes | line.reads
            changed |= needed != before[block]
            before[block] = needed
    return {block: after(block) for block in blocks}
