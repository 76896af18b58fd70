"""Measures the cycles and sizes of implementations."""

from collections.abc import Collection, Generator, Iterator
from functools import partial
from itertools import pairwise
from typing import Unpack

from tessera.bench import leftovers
from tessera.boards import Board, BoardOptions
from tessera.firmware import catalog, images
from tessera.firmware.implementation import Implementation
from tessera.results.cycles import NO_RANDOMNESS, CycleResult
from tessera.results.store import Store
from tessera.spec import Operation
from tessera.support import options as o
from tessera.support import patterns, progress
from tessera.support.attempts import attempt_all
from tessera.support.errors import TesseraError
from tessera.support.progress import log
from tessera.support.sources import ROOT
from tessera.target import trials
from tessera.target.session import Session, draw_inputs, host_call

_RUNS = 3


def measure_cycles(
    only: o.Only = None,
    *,
    op: o.Operations = None,
    folder: o.With = None,
    **options: Unpack[BoardOptions],
) -> list[CycleResult]:
    """Measure the operations of the chosen implementations, as `make bench` does.

    An output that differs from the host model's is an error, since it leaves nothing to report.
    """
    board = Board.chosen(**options)
    store = Store(CycleResult, board.build)
    chosen = catalog.select(board.build, only, folder, board.suits)
    without: set[str] = set()
    if op:
        every = [name for each in chosen for name in each.operation_names]
        without = set(every) - set(patterns.choose("operation", op, every))
        chosen = [each for each in chosen if set(each.operation_names) - without]

    def stored(implementation: Implementation) -> Iterator[CycleResult]:
        for result in measure(board, implementation, without=without):
            yield from store.add([result])

    return attempt_all([(each.name, partial(stored, each)) for each in chosen])


def measure(
    board: Board,
    implementation: Implementation,
    runs: int = _RUNS,
    *,
    without: Collection[str] = (),
) -> Generator[CycleResult, None, None]:
    """Yield a result for each operation, once its outputs have matched the host model.

    The operations named in `without` are left out.
    """
    operations = [each for each in implementation.cipher.operations if each.name not in without]
    while operations:
        with Session(board, implementation) as session:
            # An operation would find the blocks that another has freed, so it gets a fresh heap.
            heap = session.harness.heap_bytes()
            while operations and session.harness.heap_bytes() == heap:
                operation = operations.pop(0)
                with progress.working(f"Measuring {implementation.name} {operation.name}"):
                    result = _measure_operation(session, operation, 2 if operation.long else runs)
                if not board.simulated:
                    result.emulated, result.masks_switch = session.emulated, session.masks_switch
                yield result


def _measure_operation(session: Session, operation: Operation, count: int) -> CycleResult:
    """All runs have the same public inputs, so that only secrets and masks tell them apart."""
    implementation = session.implementation
    public = {
        each.name: session.rng.bytes(each.size) for each in operation.inputs if not each.secret
    }
    session.longest_call = session.random_words = 0
    runs, watched, heaps = [], [], [session.harness.heap_bytes()]
    for _ in range(count):
        inputs = draw_inputs(implementation, operation, session.rng, **public)
        watched.append(session.watch(operation))
        runs.append(session.check(operation, inputs))
        heaps.append(session.harness.heap_bytes())
    slowest = max(runs, key=lambda run: run.cycles)
    # A run in which the heap grew is slower for that reason.
    steady = [
        run.cycles for run, (old, new) in zip(runs, pairwise(heaps), strict=True) if old == new
    ]
    if len(set(steady)) > 1:
        log.warning(
            f"{implementation.name} {operation.name} took from {min(steady):,} to "
            f"{max(steady):,} cycles, depending on its inputs; the longest is reported"
        )
    more = trials.affordable(session)
    trials.check_all(session, operation, trials.drawn(session, operation, more))
    size = images.footprint(session.image, operation.call.function)
    result = CycleResult(
        name=implementation.name,
        op=operation.name,
        cycles=slowest.cycles,
        instructions=slowest.instructions,
        bytes=operation.bytes,
        code_bytes=size.code,
        data_bytes=size.data,
        stack_bytes=max(run.stack_bytes for run in runs),
        heap_bytes=max(new - old for old, new in pairwise(heaps)),
        random_bits=32 * slowest.random_words,
        verified=True,
        checked=count + more,
        identity=session.identity,
        **session.origin,
    )
    if session.draws_no_masks:
        log.info(f"{implementation.name} {operation.name} {NO_RANDOMNESS}")
    if operation.overhead:
        idle = session.time_in_place(operation, inputs, operation.overhead)
        result.cycles -= idle.cycles
        result.instructions -= idle.instructions
        result.code_bytes -= images.footprint(session.image, operation.overhead.function).code
        if min(result.cycles, result.instructions, result.code_bytes) < 0:
            raise TesseraError(
                f"{implementation.name} {operation.name}: its overhead, "
                f"{operation.overhead.function}, costs more than the whole call"
            )
    elif count > 1 and all(watched) and not implementation.folder.is_relative_to(ROOT / "bench"):
        returns = "result" in host_call(implementation, operation.model, inputs)
        result.leftovers = leftovers.find(session.image, watched, heaps[-1], returns=returns)
    return result
