"""Commands that run firmware and check what it answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Exit

import tessera
from tessera.bench import baseline as baselines
from tessera.boards import BoardOptions
from tessera.cli import console
from tessera.cli.options import like
from tessera.cli.verdicts import BAD_VERDICT, present
from tessera.results.cycles import AnswerResult, CycleResult
from tessera.support import options as o

_FAILURES_SHOWN = 5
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


def bench(
    only: o.Only = None,
    op: o.Operations = None,
    folder: o.With = None,
    baseline: Annotated[Path | None, "Fail unless cycles match this table."] = None,
    write_baseline: Annotated[Path | None, "Record cycles in this table."] = None,
    **options: Unpack[BoardOptions],
) -> None:
    """Measure cycles and sizes, after checking each output against a host model."""
    if baseline or write_baseline:
        o.refuse("a baseline has every operation of an implementation", OP=op)
    measured = present(
        lambda: tessera.measure_cycles(only, op=op, folder=folder, **options), _show_cycles
    )
    if write_baseline:
        baselines.write(write_baseline, measured)
    if baseline and (changes := baselines.changes(baseline, measured)):
        advice = f"cycles differ from {baseline}; if that is intended, run `make baseline`:"
        console.err.print("\n  ".join([advice, *changes]))
        raise Exit(BAD_VERDICT)


def _show_cycles(results: Sequence[CycleResult]) -> None:
    heap = {"heap_bytes": "heap"} if any(each.heap_bytes for each in results) else {}
    per_byte = {"cycles/byte": lambda each: each.cycles / each.bytes if each.bytes else ""}
    console.print_results(results, _COLUMNS | heap, per_byte)
    for each in results:
        if each.leftovers:
            console.out.print(
                f"{each.name} {each.op} leaves secrets in {', '.join(each.leftovers)}."
            )
    console.out.print(
        f"\nSizes are in bytes. Every output matched its model. See {results[0].stored_in}"
    )
    if any(result.emulated for result in results):
        console.out.print(f"These come from an emulated {results[0].board}, not from hardware.")


@like(tessera.check_answers)
def kat(**options: Any) -> None:
    """Run a known-answer file on the target."""
    present(lambda: tessera.check_answers(**options), _show_answers)


def _show_answers(results: Sequence[AnswerResult]) -> None:
    for each in results:
        where = {None: "", False: f" on {each.board}", True: f" on an emulated {each.board}"}
        passed = f"{each.name}: {each.passed} of {each.records} records passed"
        for line in (*each.unchecked, *each.failures[:_FAILURES_SHOWN]):
            console.out.print(line)
        not_run = each.records - each.passed - len(each.failures)
        rest = f"; {not_run} could not be run" if not_run else ""
        console.out.print(passed + where[each.emulated] + rest)
