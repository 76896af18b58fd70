"""Finds the ends of blocks that must agree on which registers are parked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tessera.repair.code import Block, Unit
from tessera.repair.decoding import Kind
from tessera.repair.liveness import Graph


@dataclass(eq=False)
class Join:
    """Control passes from those `leaving` to those `entering`, or if `open` to or from others."""

    leaving: list[Block] = field(default_factory=list)
    entering: list[Block] = field(default_factory=list)
    open: bool = False


def find(units: Sequence[Unit]) -> list[Join]:
    """Return joins among which every block leaves once and enters once."""
    graph, blocks = Graph(units), [block for unit in units for block in unit.blocks]
    exported = {name for unit in units for name in unit.exported}
    entries = [*graph.indirect, *(b for b in blocks if exported.intersection(b.labels))]
    for section in (each.blocks for unit in units for each in unit.sections):
        if any(block.lines and block.ending is Kind.UNKNOWN for block in section):
            entries += section
    public = set(graph.reached(entries))
    before = {block: Join(entering=[block]) for block in blocks}
    after = {block: Join(leaving=[block]) for block in blocks}
    for block in entries:
        before[block].open = True
    for block in blocks:
        for successor in _successors(graph, block, public):
            one, other = after[block], before[successor] if successor else Join(open=True)
            if one is not other:
                one.leaving += other.leaving
                one.entering += other.entering
                one.open |= other.open
                after |= dict.fromkeys(other.leaving, one)
                before |= dict.fromkeys(other.entering, one)
    for block, following in graph.following.items():
        if block.data or block.ending is Kind.UNKNOWN or _returns_unseen(graph, block):
            before[following].open = True
    return list(dict.fromkeys([*before.values(), *after.values()]))


def _successors(graph: Graph, block: Block, public: set[Block]) -> Sequence[Block | None]:
    """None is any other code."""
    following, target = graph.following.get(block), graph.target.get(block)
    match block.ending:
        case Kind.BRANCH:
            return following, target
        case Kind.JUMP | Kind.CALL:
            return [target]
        case Kind.RETURN:
            resumes = graph.resumes.get(block, [])
            return resumes if resumes and block not in public else [*resumes, None]
        case Kind.UNKNOWN:
            return [None]
    return [following]


def _returns_unseen(graph: Graph, block: Block) -> bool:
    """Whether it makes a call from which other code may return."""
    if block.ending is not Kind.CALL:
        return False
    return block not in graph.target or any(
        each.ending is Kind.UNKNOWN
        or (each.ending in (Kind.JUMP, Kind.BRANCH) and each not in graph.target)
        for each in graph.reached([graph.target[block]])
    )
