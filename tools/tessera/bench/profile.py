"""Says where the cycles of a call go: by function, by source line and by cause of stall."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

from tessera.boards import Board, BoardOptions
from tessera.elf import Image, Location
from tessera.firmware import catalog
from tessera.firmware.disassembly import Listing
from tessera.firmware.implementation import Implementation
from tessera.results.cycles import Cost, ProfileResult
from tessera.results.store import Store
from tessera.simulator.soc import Use
from tessera.spec import Operation
from tessera.support import options as o
from tessera.support import patterns
from tessera.support.attempts import attempt_all
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.target.session import Session, draw_inputs

_CAUSES = {
    Use.OPERAND: "late operand",
    Use.ADDER: "masked adder",
    Use.WAITING: "seed or check",
    Use.REFILL: "jump",
}
# What keeps an instruction in the execute stage, by its opcode
_BUSY = {0x03: "memory port", 0x23: "memory port", 0x33: "multiply or divide", 0x5B: "masked adder"}
_RETIRING, _FURTHER = "", "further cycles"

Cycles = Mapping[int, Counter[str]]


def profile_cycles(
    only: o.Only = None,
    *,
    op: o.Operations = None,
    folder: o.With = None,
    **options: Unpack[BoardOptions],
) -> list[ProfileResult]:
    """Profile one verified call of each operation in the simulator, as `make profile` does."""
    board = Board.chosen(**options)
    board.require_simulator("a profile")
    if not only and not folder:
        raise TesseraError("name what to profile with ONLY= or --only, such as aes/ise2-masked")
    chosen = catalog.select(board.build, only, folder, board.suits)
    every = [name for each in chosen for name in each.operation_names]
    wanted = patterns.choose("operation", op or "*", every)
    store = Store(ProfileResult, board.build)

    def stored(implementation: Implementation) -> Iterator[ProfileResult]:
        for operation in implementation.cipher.operations:
            if operation.name in wanted:
                with Session(board, implementation) as session:
                    yield from store.add([_profile(session, operation)])

    return attempt_all([(each.name, partial(stored, each)) for each in chosen])


def _profile(session: Session, operation: Operation) -> ProfileResult:
    implementation, image = session.implementation, session.image
    counted = session.profile(operation)
    measured = session.check(operation, draw_inputs(implementation, operation, session.rng))
    cycles = _of_the_call(image, counted, guest="core" in session.origin)
    if "core" in session.origin:
        # Some cores spend the end of the return at the address after the call.
        rest = measured.cycles - sum(each.total() for each in cycles.values())
        cycles[image.address("timed_call_returned") - 4][_FURTHER] += rest
    places, listing = image.inlined(cycles), Listing(image)
    functions, lines = defaultdict(list), defaultdict(list)
    for pc, chain in places.items():
        functions[chain[-1].function].append(pc)
        lines[_own_place(chain).source or f"{chain[-1].function} at {pc:#x}"].append(pc)

    def costs(groups: Mapping[str, list[int]]) -> list[Cost]:
        found = [
            _cost(name, addresses, cycles, image, listing) for name, addresses in groups.items()
        ]
        return sorted(found, key=lambda each: (-each.cycles, each.place))

    whole = _cost("", list(cycles), cycles, image, listing)
    return ProfileResult(
        name=implementation.name,
        op=operation.name,
        cycles=measured.cycles,
        instructions=whole.instructions,
        stalls=whole.stalls,
        functions=costs(functions),
        lines=costs(lines),
        identity=session.identity,
        **session.origin,
    )


def _of_the_call(image: Image, counted: Mapping[int, Sequence[int]], *, guest: bool) -> Cycles:
    """Name the causes, and leave out what the harness does before its jump and after the return."""
    returned = image.address("timed_call_returned")
    before = range(image.address("timed_call"), returned - 4)
    cycles: dict[int, Counter[str]] = {}
    for pc, uses in counted.items():
        causes = _CAUSES | {Use.BUSY: _BUSY.get(image.word(pc) & 0x7F, "other harts")}
        if guest:
            causes = {} if pc == returned else {Use.BUSY: _FURTHER}
        named = Counter({_RETIRING: uses[Use.RETIRING] * (pc != returned)})
        for use, cause in causes.items():
            named[cause] += uses[use]
        if pc and pc not in before and +named:
            cycles[pc] = +named
    return cycles


def _own_place(chain: Sequence[Location]) -> Location:
    """An intrinsic is charged to the line that uses it."""
    outside = (p for p in chain if not Path(p.source).absolute().is_relative_to(ROOT / "gadgets"))
    return next(outside, chain[0])


def _cost(place: str, addresses: list[int], cycles: Cycles, image: Image, listing: Listing) -> Cost:
    total = sum((cycles[pc] for pc in addresses), Counter[str]())
    dearest = max(addresses, key=lambda pc: cycles[pc].total())
    return Cost(
        place=place,
        cycles=total.total(),
        instructions=total.pop(_RETIRING, 0),
        stalls=dict(total.most_common()),
        dearest=listing.text(dearest, image.word(dearest)),
    )
