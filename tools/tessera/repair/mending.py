"""Removes the hazards of a program, each by the cheapest remedy that works."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from tessera.repair import hazards, moves
from tessera.repair.code import Block, Line, Step
from tessera.repair.decoding import RS1, ZERO, Kind, Shape
from tessera.repair.hazards import Hazard, Scene, Suspects
from tessera.repair.moves import Move
from tessera.repair.values import Values, Visit

SPACER, CLEARED = "spacer", "cleared first"
# Changes to one block alter what the next one finds, so all are mended again. In the later sweeps
# instructions are only added, which brings no new hazard.
_FREE_SWEEPS, _SWEEPS = 3, 6
# So many moves that only shift a hazard are followed up.
_DETOURS = 12
# A hazard costs an instruction, and a little more so that removing it beats a stall.
_CYCLE, _HAZARD = 100, 101


def mend(
    needed: Mapping[Block, frozenset[int]],
    visits: Sequence[Visit],
    values: Values,
    suspects: Suspects,
) -> None:
    """Change the blocks in place. `needed` has the registers to keep after each."""
    suspected = {step for step, _ in suspects}
    for sweep in range(_SWEEPS):
        runs, changed = hazards.contexts(visits), False
        for block, kept in needed.items():
            if block in runs or any(line.step in suspected for line in block.lines):
                before = list(block.lines)
                scene = Scene(values, runs.get(block, []), suspects)
                _Mender(block.lines, scene, kept).mend(freely=sweep < _FREE_SWEEPS)
                changed |= before != block.lines
        if not changed:
            return


def spacer(served: Step, hazard: Hazard, *, pinned: bool = False) -> Line:
    """Return a nop."""
    shape = Shape(Kind.FIXED if pinned else Kind.PLAIN, (0, 0, 0))
    return Line(Step("nop", shape, served.place, serves=served), (0, 0, 0)).changed(
        SPACER, hazard.value
    )


class _Mender:
    def __init__(self, lines: list[Line], scene: Scene, needed: frozenset[int]) -> None:
        self._lines, self._scene, self._needed = lines, scene, needed

    def mend(self, *, freely: bool) -> None:
        if freely:
            self._rearrange()
        self._clear()
        if freely:
            self._rearrange()
        for index in reversed(range(len(self._lines))):
            if hazard := self._scene.behind(self._lines, index):
                self._lines.insert(index, spacer(self._lines[index].step, hazard))
        if freely:
            self._prune()

    def _cost(self, indices: Iterable[int]) -> int:
        lines, scene, total = self._lines, self._scene, 0
        for at in (each for each in indices if each < len(lines)):
            total += _HAZARD if scene.behind(lines, at) else _CYCLE * hazards.stalls(lines, at)
            total += _HAZARD * len(list(scene.overwritten(lines, at)))
        return total

    def _remedies(self, index: int) -> Iterator[tuple[Move, Hazard]]:
        lines = self._lines
        if hazard := self._scene.behind(lines, index):
            yield from ((move, hazard) for move in moves.parting(lines, index))
        for register in self._scene.overwritten(lines, index):
            writers = [at for at in range(index + 1) if register in lines[at].writes]
            for at in reversed(writers[-2:]):
                for move in moves.renamings(lines, at, self._needed):
                    yield move, Hazard.REGISTER

    def _apply(self, lines: Mapping[int, Line]) -> dict[int, Line]:
        """Return what undoes it."""
        old = {at: self._lines[at] for at in lines}
        for at, line in lines.items():
            self._lines[at] = line
        return old

    def _touched(self, move: Move) -> set[int]:
        return {*move.lines, *(at + 1 for at in move.lines), *move.also}

    def _gain(self, move: Move) -> int:
        touched = self._touched(move)
        before, undo = self._cost(touched), self._apply(move.lines)
        after = self._cost(touched)
        self._apply(undo)
        return before - after

    def _take(self, move: Move, hazard: Hazard) -> dict[int, Line]:
        marked = move.lines[move.marked]
        if not marked.step.serves:
            marked = marked.changed(move.remedy, move.remark + hazard.value)
        return self._apply(move.lines | {move.marked: marked})

    def _improve(self, index: int, debt: int = 0, depth: int = 1) -> bool:
        """Take the best remedy that gains more than a debt, if need be after a detour."""
        rated = [(self._gain(move), move, hazard) for move, hazard in self._remedies(index)]
        rated.sort(key=lambda each: -each[0])
        if rated and rated[0][0] > debt:
            self._take(*rated[0][1:])
            return True
        level = (each for each in rated if depth and each[0] >= debt)
        for gain, move, hazard in islice(level, _DETOURS):
            undo = self._take(move, hazard)
            if any(
                self._improve(at, debt - gain, depth - 1)
                for at in sorted(self._touched(move))
                if at < len(self._lines)
            ):
                return True
            self._apply(undo)
        return False

    def _rearrange(self) -> None:
        for depth in (0, 1):
            while [at for at in range(len(self._lines)) if self._improve(at, 0, depth)]:
                pass

    def _clear(self) -> None:
        lines, scene = self._lines, self._scene
        cleared = {line.step.serves for line in lines if line.step.shape.kind is Kind.STORE}
        for index in reversed(range(len(lines))):
            line, step = lines[index], lines[index].step
            for register in set(scene.overwritten(lines, index)) - line.reads:
                zero = Step("li {0}, 0", Shape(Kind.PLAIN, (1, 0, 0)), step.place, serves=step)
                added = Line(zero, (register, 0, 0)).changed(CLEARED, Hazard.REGISTER.value)
                lines.insert(index, added)
            if step not in cleared and scene.stores_over(line):
                zero = Step(step.text, step.shape, step.place, step.offset, serves=step)
                added = Line(zero, (0, line.registers[RS1], ZERO), (line.operands[0], ()))
                lines.insert(index, added.changed(CLEARED, Hazard.STORED.value))

    def _prune(self) -> None:
        """Take out what was added and is no longer needed."""
        lines = self._lines
        for index in reversed(range(len(lines) - 1)):
            line = lines[index]
            if not line.step.serves or line.step.shape.kind is not Kind.PLAIN:
                continue
            del lines[index]
            later = (at for at in range(index, len(lines)) if line.writes & lines[at].writes)
            bare = (any(self._scene.overwritten(lines, at)) for at in islice(later, 1))
            if self._scene.behind(lines, index) or any(bare):
                lines.insert(index, line)
