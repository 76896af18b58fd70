"""Measures the cycles and sizes of implementations."""

from collections.abc import Collection, Iterator, Sequence

from tessera.boards import Board
from tessera.cli import console
from tessera.firmware import images
from tessera.firmware.implementation import Implementation
from tessera.results import store as results
from tessera.results.store import Result, ResultFile
from tessera.spec import Operation
from tessera.support import progress
from tessera.support.errors import LinkError, TesseraError
from tessera.support.progress import log
from tessera.target.session import Session, draw_inputs

_RUNS = 3
_COLUMNS = {
    "name": "implementation",
    "op": "operation",
    "cycles": "cycles",
    "instructions": "instr.",
    "code_bytes": "code",
    "data_bytes": "data",
    "stack_bytes": "stack",
    "random_bits": "random bits",
}


def result_file(board: Board) -> ResultFile:
    """Return where a board's benchmarks are kept. Emulated ones never replace the hardware's."""
    key = "name", "op", "config", "emulated"
    return ResultFile(board.build / "bench.json", key, with_csv=True)


def bench(board: Board, implementations: Sequence[Implementation]) -> list[Result]:
    """Measure, store and print every operation. Only a dead link stops the others."""
    store = result_file(board)
    store.read()
    measured: list[Result] = []
    failures = []
    for done, implementation in enumerate(implementations, 1):
        try:
            for result in measure(board, implementation):
                store.update([result])
                measured.append(result)
        except LinkError as error:
            failures.append(str(error))
            if untried := len(implementations) - done:
                failures.append(f"stopped with {untried} of {len(implementations)} not tried")
            break
        except TesseraError as error:
            failures.append(str(error))
    if measured:
        console.print_table(list(_COLUMNS.values()), ([r[c] for c in _COLUMNS] for r in measured))
        console.out.print(f"\nSizes are in bytes. Every output matched its model. See {store.path}")
        if any(result.get("emulated") for result in measured):
            console.out.print(f"These come from an emulated {board.name}, not from hardware.")
    if failures:
        raise TesseraError("\n".join(dict.fromkeys(failures)))
    return measured


def measure(
    board: Board,
    implementation: Implementation,
    runs: int = _RUNS,
    *,
    without: Collection[str] = (),
) -> Iterator[Result]:
    """Yield a result for each operation, once its outputs have matched the host model.

    The operations named in `without` are left out.
    """
    with Session(board, implementation) as session:
        flags = images.compiler_flags(session.image)
        tools = board.origin("", "")["tools"]
        origin = results.provenance(board.name, session.config, tools, flags, board.seed)
        if not board.simulated:
            origin["emulated"] = session.emulated
        for operation in session.implementation.cipher.operations:
            if operation.name in without:
                continue
            with progress.working(f"Measuring {implementation.name} {operation.name}"):
                result = _measure_operation(session, operation, 1 if operation.long else runs)
            yield result | origin


def _measure_operation(session: Session, operation: Operation, count: int) -> Result:
    implementation = session.implementation
    runs = []
    for run in range(count):
        inputs = draw_inputs(implementation, operation, session.rng)
        runs.append(session.check(operation, inputs, stack=run == 0))
    slowest = max(runs, key=lambda run: run.cycles)
    fastest = min(run.cycles for run in runs)
    if fastest != slowest.cycles:
        log.warning(
            f"{implementation.name} {operation.name} took from {fastest:,} to "
            f"{slowest.cycles:,} cycles, depending on its inputs; the longest is reported"
        )
    size = images.footprint(session.image, operation.call.function)
    result: Result = {
        "name": implementation.name,
        "op": operation.name,
        "cycles": slowest.cycles,
        "instructions": slowest.instructions,
        "bytes": operation.bytes,
        "code_bytes": size.code,
        "data_bytes": size.data,
        "stack_bytes": runs[0].stack_bytes,
        "random_bits": 32 * slowest.random_words,
        "verified": True,
    }
    if operation.overhead:
        idle = session.time_in_place(operation, inputs, operation.overhead)
        result["cycles"] -= idle.cycles
        result["instructions"] -= idle.instructions
        result["code_bytes"] -= images.footprint(session.image, operation.overhead.function).code
        if min(result["cycles"], result["instructions"], result["code_bytes"]) < 0:
            raise TesseraError(
                f"{implementation.name} {operation.name}: its overhead, "
                f"{operation.overhead.function}, costs more than the whole call"
            )
    return result
