"""Turns the tests that leak into signals, instructions, source lines and rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from tessera.elf import Location
from tessera.firmware.disassembly import REGISTERS, Listing
from tessera.lab import places
from tessera.lab.campaign import Finding
from tessera.lab.experiment import Experiment
from tessera.lab.glitches import Located
from tessera.lab.places import Rule
from tessera.lab.probes import Pairs, Words
from tessera.lab.stages import Stage, stage
from tessera.results.leakage import Instruction, Leak
from tessera.support.arrays import Array

OTHER_PATHS = (
    "Traces take different paths here, and the instructions shown are those of one: look for what "
    "writes this signal after the last branch."
)
_SIGNALS_NAMED, _STEPS_NAMED = 8, 5
_LOAD, _STORE, _WORD_SIZED = 0x03, 0x23, 0x2000
_TRANSITIONS = {
    "register": Rule.REGISTER,
    "ram_read": Rule.RAM_READ,
    "address": Rule.ADDRESS,
    "operand": Rule.OPERAND,
    "bus": Rule.BUS,
}


@dataclass(frozen=True)
class _Step:
    """An instruction as it ran, in the first or second `call`."""

    pc: int
    cycle: int
    call: int


@dataclass(frozen=True)
class _Event:
    """One test that leaks. `after` left the value that was replaced, or the other of a pair.

    With glitches, the `wires` meet at the signal, and the `others` helped to set them.
    """

    t: float
    signal: str
    cycle: int
    rule: Rule
    at: _Step
    after: _Step | None = None
    wires: tuple[str, ...] = ()
    others: tuple[_Step, ...] = ()


def causes(findings: Sequence[Finding]) -> list[Leak]:
    """Return one entry for each line of the source that leaks, the worst first."""
    detective = _Detective(findings[0].probes.experiment)
    return detective.causes([event for each in findings for event in detective.events(each)])


def glitch_causes(experiment: Experiment, located: Located) -> list[Leak]:
    """Return the same for the probes that leak with glitches."""
    detective = _Detective(experiment)
    return detective.causes([detective.of_witness(*each) for each in located.witnesses])


class _Detective:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._netlist = experiment, experiment.soc.netlist
        self._timeline = experiment.timeline
        self._kind, self._stage = (
            cache(partial(places.kind, soc=experiment.soc)),
            cache(self._find_stage),
        )
        self._nearest, self._origin = cache(self._netlist.nearest), cache(self._find_origin)

    def _find_stage(self, signal: str) -> Stage:
        """In another core, all belongs to one instruction, whose result shows a cycle later."""
        soc = self._experiment.soc
        if soc.core:
            return Stage.MEMORY if signal in soc.registers else Stage.EXECUTE
        return stage(signal)

    def causes(self, events: Sequence[_Event]) -> list[Leak]:
        groups: dict[tuple[str, str], list[_Event]] = {}
        # A loop repeats an address, and a macro a line.
        for event in sorted(events, key=_prominence):
            if not self._is_certain(event):
                groups.setdefault((event.signal, ""), []).append(event)
                continue
            mnemonic = "" if event.rule is Rule.BRANCH else self._text(event.at.pc).split()[0]
            groups.setdefault((self._origin(event.at) or hex(event.at.pc), mnemonic), []).append(
                event
            )
        # One instruction that runs at varying times shows on many signals. Registers say the most.
        vague = [group for group in groups.values() if not self._is_certain(group[0])]
        vague.sort(key=lambda group: group[0].signal not in REGISTERS)
        certain = [group for group in groups.values() if self._is_certain(group[0])]
        merged = [event for group in vague for event in group]
        return [self._leak(group) for group in [*certain, merged] if group]

    def events(self, finding: Finding) -> list[_Event]:
        leaks, probes = finding.leaks, finding.probes
        if isinstance(probes, Words):
            return [self._of_word(probes, finding.order, leak) for leak in leaks]
        events = [self._of_net(float(leak["t"]), leak["story"]) for leak in leaks]
        if isinstance(probes, Pairs):
            partners = (self._of_net(0, leak["partner"]) for leak in leaks)
            return [_paired(*two) for two in zip(events, partners, strict=True)]
        steering = leaks[leaks["story"]["steered"] >= 0]
        if not len(steering):
            return events
        # What follows a secret branch leaks because of it, and is not on the timeline.
        first = steering[np.lexsort((steering["story"]["steered"], steering["story"]["phase"]))[0]]
        branch = self._of_branch(float(first["t"]), first["story"])
        before = (branch.at.call, branch.at.cycle)
        return [branch, *(each for each in events if (each.at.call, each.at.cycle) < before)]

    def of_witness(self, t: float, wires: Array) -> _Event:
        call, cycle = self._experiment.call_of(int(wires["phase"][0])), int(wires["cycle"][0])
        gate, step = self._wire(int(wires["gate"][0]), cycle, call)
        names, steps = [], {step}
        for wire, since, replaced in wires[["wire", "since", "replaced"]].tolist():
            name, step = self._wire(wire, since, call)
            names.append(f"{name}, a cycle earlier" if replaced else name)
            steps |= {step} if since >= 0 else set()
        *others, at = sorted(steps, key=lambda each: each.cycle)[-_STEPS_NAMED:]
        return _Event(t, gate, cycle, Rule.GLITCH, at, None, tuple(names), tuple(others))

    def _wire(self, net: int, cycle: int, call: int) -> tuple[str, _Step]:
        """Name a net, and find the instruction whose data it has in a cycle."""
        signal, bit, delay = self._nearest(net)
        name = f"bit {bit} of {places.label(signal, self._experiment.soc)}"
        step = self._step(self._stage(signal), cycle + (delay or 0), call)
        return name if delay is None else f"a gate ahead of {name}", step

    def _is_certain(self, event: _Event) -> bool:
        """Whether all traces ran the same instruction there."""
        parts_at = self._timeline(event.at.call).parts_at
        return event.rule is Rule.BRANCH or event.at.cycle <= parts_at

    def _step(self, where: Stage, cycle: int, call: int) -> _Step:
        timeline = self._timeline(call)
        return _Step(timeline.pc(where, cycle), timeline.executed(where, cycle), call)

    def _of_branch(self, t: float, story: np.void) -> _Event:
        call, length = self._experiment.call_of(int(story["phase"])), self._experiment.length
        cycle = self._timeline(call).steering(int(story["steered"]))
        signal = "the program counter"
        if length["least"] != length["most"]:
            signal = f"timing: {length['least']:,} to {length['most']:,} cycles"
        return _Event(t, signal, cycle, Rule.BRANCH, self._step(Stage.EXECUTE, cycle, call))

    def _of_word(self, words: Words, order: int, leak: np.void) -> _Event:
        group, cycle, since = leak["story"]["first"].item()
        call = self._experiment.call_of(int(leak["story"]["phase"]))
        event = self._event(float(leak["t"]), words.labels[group], cycle, since, call)
        return replace(event, rule=Rule.TOGETHER) if order > 1 else event

    def _of_net(self, t: float, story: np.void) -> _Event:
        """Take the best name that the bit has while it is one instruction's."""
        call = self._experiment.call_of(int(story["phase"]))
        first, best = (self._sighted(t, story[each], call) for each in ("first", "best"))
        return best if best.at == first.at and (best.after or not first.after) else first

    def _sighted(self, t: float, sighting: np.void, call: int) -> _Event:
        net, cycle, since = sighting.item()
        signal, _, delay = self._nearest(net)
        event = self._event(t, signal, cycle + (delay or 0), since + (delay or 0), call)
        if delay is None:
            return event
        return replace(event, signal=f"a gate ahead of {event.signal}", rule=Rule.UNIT)

    def _event(self, t: float, signal: str, cycle: int, since: int, call: int) -> _Event:
        kind, where, timeline = self._kind(signal), self._stage(signal), self._timeline(call)
        name, at = places.label(signal, self._experiment.soc), self._step(where, cycle, call)
        if kind == "stored":
            address = timeline.address(cycle) & ~3
            name = f"the RAM word at {address:#010x}"
            if signal.endswith("[changed]") and (after := self._last_store(address, at)):
                return _Event(t, name, cycle, Rule.STORED, at, after)
        if since == cycle:
            rules = {"address": Rule.ADDRESS, "unit": Rule.UNIT}
            return _Event(t, name, cycle, rules.get(kind, Rule.UNMASKED), at)

        after = self._step(where, since, call) if since >= 0 else None
        rule = _TRANSITIONS.get(kind, Rule.UNIT)
        if rule in (Rule.BUS, Rule.RAM_READ) and any(map(self._moves_part, (at, after or at))):
            rule = Rule.WHOLE_WORD
        return _Event(t, name, cycle, rule, at, after)

    def _last_store(self, address: int, before: _Step) -> _Step | None:
        for call in range(before.call, 0, -1):
            timeline = self._timeline(call)
            end = before.cycle if call == before.call else len(timeline)
            if (cycle := timeline.last_store(address, end)) is not None:
                return self._step(Stage.EXECUTE, cycle, call)
        return None

    def _moves_part(self, step: _Step) -> bool:
        word = self._experiment.image.word(step.pc)
        return word & 0x7F in (_LOAD, _STORE) and not word & _WORD_SIZED

    @cached_property
    def _listing(self) -> Listing:
        return Listing(self._experiment.image)

    def _text(self, pc: int) -> str:
        return self._listing.text(pc, self._experiment.image.word(pc))

    def _chain(self, step: _Step) -> list[Location]:
        return self._timeline(step.call).chain(step.pc, step.cycle)

    def _find_origin(self, step: _Step) -> str:
        """Return the innermost line that lies in the cipher's own folder, or else the innermost."""
        sources = [place.source for place in self._chain(step)]
        return next((each for each in sources if self._is_own(each.rpartition(":")[0])), sources[0])

    @cached_property
    def _folder(self) -> Path:
        return self._experiment.implementation.folder.parent.resolve()

    def _is_own(self, file: str) -> bool:
        return bool(file) and Path(file).absolute().is_relative_to(self._folder)

    def _instruction(self, step: _Step) -> Instruction:
        own, *callers = self._chain(step)
        return Instruction(
            pc=f"{step.pc:#010x}",
            text=self._text(step.pc),
            function=own.function,
            source=own.source,
            callers=list(map(str, callers)),
        )

    def _leak(self, events: Sequence[_Event]) -> Leak:
        worst, experiment = events[0], self._experiment
        certain = self._is_certain(worst)
        masked = experiment.masks and experiment.implementation.shares > 1
        rule = worst.rule if masked or worst.rule in (Rule.BRANCH, Rule.ADDRESS) else Rule.UNMASKED
        if experiment.soc.core and rule in (Rule.UNIT, Rule.GLITCH):
            rule = Rule.FOREIGN
        steps = [worst.after, worst.at] if worst.after and worst.after != worst.at else [worst.at]
        return Leak(
            signal=worst.signal,
            pc=f"{worst.at.pc:#010x}",
            source=self._origin(worst.at),
            t=round(worst.t, 2),
            cycle=worst.cycle,
            instructions=list(map(self._instruction, [*worst.others, *steps])),
            advice=rule.advice if certain else OTHER_PATHS,
            any_core=rule.any_core if certain else None,
            call=min(each.at.call for each in events),
            repeats=len(events),
            signals=list(dict.fromkeys(each.signal for each in events))[:_SIGNALS_NAMED],
            wires=list(worst.wires),
        )


def _paired(one: _Event, other: _Event) -> _Event:
    earlier, later = sorted([one, other], key=lambda each: each.cycle)
    signal = f"{earlier.signal} in cycle {earlier.cycle:,}, with {later.signal}"
    rule = Rule.TOGETHER if earlier.at == later.at else Rule.TWO_CYCLES
    return _Event(one.t, signal, later.cycle, rule, later.at, earlier.at)


def _prominence(event: _Event) -> tuple[int, ...]:
    """A branch comes first. Then a place that software knows, fewer wires, and a larger t."""
    strength = round(np.log2(abs(event.t)))
    special = event.rule is not Rule.BRANCH, event.rule is Rule.UNIT
    return *special, len(event.wires), -strength, event.at.call, event.cycle
