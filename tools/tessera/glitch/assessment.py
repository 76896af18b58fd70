"""Checks the masked instructions, on the whole SoC, with glitches and transitions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from tessera.boards import Board
from tessera.campaign.runner import Runner
from tessera.firmware import catalog
from tessera.glitch.cases import SEQUENCES, Case
from tessera.lab import blame, campaign
from tessera.lab.experiment import WHOLE, Experiment
from tessera.lab.glitches import USUAL_TRACES, Glitches
from tessera.results.leakage import GlitchResult
from tessera.results.store import Store
from tessera.support.options import require_within

FEWEST_TRACES = 1_000


def glitch(board: Board, cases: Sequence[Case], traces: int | None = None) -> list[GlitchResult]:
    """Run and store the cases."""
    require_within(FEWEST_TRACES, TRACES=traces)
    store, results = Store(GlitchResult, board.build), []
    with Runner(board.build / "checkpoints", None, None) as runner:
        for case in cases:
            on = replace(board, config=case.config) if case.config else board
            results += store.add([_check(on, case, traces or USUAL_TRACES, runner)])
        runner.forget()
    return results


def _check(board: Board, case: Case, traces: int, runner: Runner) -> GlitchResult:
    """The counts of a case are the sums over its operations."""
    (implementation,) = catalog.select(board.build, case.implementation, SEQUENCES)
    counts, where = Counter[str](), []
    peak = threshold = 0.0
    for operation in implementation.cipher.operations:
        if operation.handles_plain or not fnmatchcase(operation.name, case.operations):
            continue
        experiment = Experiment(board, implementation, operation)
        probes = Glitches.of(experiment, traces)
        findings = campaign.run(runner, WHOLE, [probes])
        located = probes.locate(findings.found[0])
        counts.update(located.counts)
        where += [leak.signal for leak in blame.glitch_causes(experiment, located)]
        peak = max(peak, float(findings.found[0].peaks.max(initial=0)))
        threshold = max(threshold, findings.threshold)
    fields: dict[str, Any] = {**counts, **experiment.session.origin}
    return GlitchResult(
        name=case.name,
        check="probing",
        order=1,
        probes=counts.total(),
        traces=probes.traces,
        verdict="leaks" if where else "clean" if counts["open"] else "secure",
        control=case.guards is not None,
        where=list(dict.fromkeys(where)),
        max_t=round(peak, 2),
        threshold=round(threshold, 2),
        identity=experiment.session.identity,
        **fields,
    )
