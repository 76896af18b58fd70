"""Turns the leaks that the models report into stricter demands, or into flaws of the masking."""

from collections.abc import Iterator, Mapping, Sequence

from tessera.firmware.disassembly import REGISTERS
from tessera.lab.blame import OTHER_PATHS
from tessera.lab.places import Rule
from tessera.repair import liveness, mending
from tessera.repair.code import Step, Unit
from tessera.repair.hazards import Hazard, Suspects
from tessera.repair.values import Values, Visit
from tessera.results.leakage import Leak

_RULES = {rule.advice: rule for rule in Rule}
_FLAWS = {
    Rule.UNMASKED: "This value depends on a secret with no mask to cover it: it is opened, a mask "
    "is used twice, or a refresh is missing. No order of instructions can hide that.",
    Rule.BRANCH: Rule.BRANCH.advice,
    Rule.ADDRESS: Rule.ADDRESS.advice,
}
_ALONE = (
    "It leaks even with nothing around it, so the operands of one instruction reveal a secret "
    "together: refresh one, or keep their shares apart."
)
OUTSIDE = "This is outside the variant's own sources, which are all that can be rewritten."
_WIRES, _CELLS = (Hazard.PORT, Hazard.BUS), (Hazard.REGISTER, Hazard.STORED)
_FIRST_TRIED = {Rule.REGISTER: _CELLS[:1], Rule.STORED: _CELLS[1:]}
# Spacers on each side of an instruction that nothing else has cured: the depth of the pipeline
_DISTANCE = 3


def evident_flaws(leaks: Sequence[Leak], steps: Mapping[int, Step]) -> list[Leak]:
    """Return the leaks of single values, the earliest first: the later ones may follow from it."""
    flaws = []
    for leak in leaks:
        rule = _RULES.get(leak.advice or "")
        transition = rule is Rule.ADDRESS and len(leak.instructions) > 1
        if rule in _FLAWS and not transition:
            flaws.append(in_original(leak, steps, _FLAWS[rule]))
    return sorted(flaws, key=lambda leak: (leak.call, leak.cycle or 0))


def named(leak: Leak, steps: Mapping[int, Step]) -> list[Step]:
    """Return the steps that a leak is blamed on."""
    return [steps[pc] for each in leak.instructions if (pc := int(each.pc, 16)) in steps]


def in_original(leak: Leak, steps: Mapping[int, Step], advice: str) -> Leak:
    """Place a leak of the draft in the user's source, with other advice."""
    instructions = [
        each.model_copy(update=vars(step.place) | {"callers": []})
        if (step := steps.get(int(each.pc, 16)))
        else each
        for each in leak.instructions
    ]
    source = instructions[-1].source or instructions[-1].function
    return leak.model_copy(
        update={"instructions": instructions, "source": source, "advice": advice}
    )


class Demands:
    """The remedies on our core. Each leak that outlives a round makes more steps suspects.

    A variant that `wipes` its registers keeps what each block leaves in them.
    """

    def __init__(self, units: Sequence[Unit], values: Values, *, wipes: bool) -> None:
        self._values, self._blocks = values, liveness.needed_after(units)
        if wipes:
            self._blocks = dict.fromkeys(self._blocks, frozenset(range(32)))
        self.suspects: Suspects = set()
        self._isolated: set[Step] = set()

    def mend(self, visits: Sequence[Visit]) -> None:
        """Change the blocks in place."""
        mending.mend(self._blocks, visits, self._values, self.suspects)

    def tighten(self, leaks: Sequence[Leak], steps: Mapping[int, Step]) -> list[Leak]:
        """Return the leaks against which nothing more can be demanded."""
        tried, isolated, hopeless = set(self.suspects), set(self._isolated), []
        for leak in leaks:
            blamed, vague = named(leak, steps), leak.advice == OTHER_PATHS
            if vague:
                blamed = [line.step for block in self._blocks for line in block.lines]
            demands = (each for each in _demands(leak, blamed, vague=vague) if each - tried)
            if demand := next(demands, None):
                self.suspects |= demand
            elif not vague and set(blamed) - isolated:
                for step in set(blamed) - self._isolated:
                    self._isolate(step)
            else:
                advice = OTHER_PATHS if vague else _ALONE if blamed else OUTSIDE
                hopeless.append(in_original(leak, steps, advice))
        return hopeless

    def _isolate(self, step: Step) -> None:
        self._isolated.add(step)
        for block in self._blocks:
            for index, line in enumerate(block.lines):
                if line.step is step:
                    sides = [index] if step.shape.kind.ends_block else [index + 1, index]
                    for at in sides:
                        nops = [
                            mending.spacer(step, Hazard.GLITCH, pinned=True)
                            for _ in range(_DISTANCE)
                        ]
                        block.lines[at:at] = nops
                        self._isolated.update(each.step for each in nops)
                    return


def _demands(leak: Leak, blamed: Sequence[Step], *, vague: bool) -> Iterator[Suspects]:
    """Yield what to try, the cheapest first."""
    first = _FIRST_TRIED.get(_RULES.get(leak.advice or "", Rule.UNIT), _WIRES)
    if leak.signal.split()[-1] in REGISTERS:
        first = _CELLS[:1]
    yield {
        (step, hazard)
        for step in (blamed if vague or first is _WIRES else blamed[-1:])
        for hazard in first
    }
    for hazards in (_WIRES, _CELLS, (Hazard.GLITCH,)):
        yield {(step, hazard) for step in blamed for hazard in hazards}
