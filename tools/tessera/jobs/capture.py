"""Records simulated power traces: in each cycle, the toggles of all probes together."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tessera import console
from tessera.boards import Board
from tessera.catalog import Implementation
from tessera.errors import TesseraError
from tessera.lab.acquisition import Acquisition
from tessera.lab.experiment import CLASSES, RANDOM, Experiment
from tessera.lab.plan import Plan, pilot
from tessera.power import formats
from tessera.power.traces import Array, Traces
from tessera.runner import Runner
from tessera.sliced import variant

_KEY = "key"


@dataclass(frozen=True)
class Settings:
    """What to record. `noise` is a standard deviation in toggles, and `window` is FIRST:END."""

    traces: int
    operation: str = "encrypt"
    noise: float = 0
    masks: bool = True
    window: str | None = None


def capture(
    board: Board, implementation: Implementation, settings: Settings, workers: Runner, out: Path
) -> None:
    """Record traces and save them."""
    if not math.isfinite(settings.noise):
        raise TesseraError(f"the noise must be a number of toggles, not {settings.noise}")
    formats.check_writable(out)
    traces = record(board, implementation, settings, workers)
    formats.write(out, traces)
    workers.forget()
    console.out.print(f"Saved {len(traces):,} traces in {out}: {traces.notes}")


def record(
    board: Board, implementation: Implementation, settings: Settings, workers: Runner
) -> Traces:
    """Return traces with one key and random data. Every output was checked against the model."""
    implementation = variant.ready(board.build, implementation)
    operation = implementation.cipher.operation(settings.operation)
    experiment = Experiment(board, implementation, operation, masks=settings.masks)
    window = experiment.window(settings.window)
    name = f"{implementation.name} {operation.name}"

    def attempt(plan: Plan) -> list[Traces]:
        roles = [RANDOM] * len(CLASSES)
        whole = Acquisition(experiment, plan, window, settings.traces, "power", 0, roles, [_KEY])
        batches: list[Traces] = workers.reduce(
            name,
            whole.key(),
            whole.sizes,
            lambda indices: _batches(whole, workers, indices),
            lambda earlier, batch: [*(earlier or []), batch],
        )
        return batches

    batches = pilot(experiment, window, "all").follow(attempt)
    samples = np.concatenate([each.samples for each in batches], dtype=np.float32)
    if settings.noise:
        rng = experiment.generator("noise")
        for row in samples:
            row += rng.normal(0, settings.noise, len(row))
    return Traces(
        samples,
        np.concatenate([each.textin for each in batches]),
        np.concatenate([each.textout for each in batches]),
        np.concatenate([each.key for each in batches]),
        f"{name}, cycles {window.start}:{window.stop}, masks {'on' if settings.masks else 'off'}, "
        f"noise {settings.noise:g}, seed {board.seed}, "
        f"configuration {board.config or implementation.config}",
    )


def _batches(acquisition: Acquisition, workers: Runner, indices: range) -> Iterator[Traces]:
    order = [output.name for output in acquisition.experiment.operation.outputs]
    for batch, result in acquisition.record(workers, indices):
        count = len(batch.classes)
        outputs = [b"".join(result["outputs"][t][name] for name in order) for t in range(count)]
        yield Traces(
            result["samples"],
            _joined(count, (rows for name, rows in batch.inputs.items() if name != _KEY)),
            np.array([np.frombuffer(each, np.uint8) for each in outputs]),
            _joined(count, (rows for name, rows in batch.inputs.items() if name == _KEY)),
        )


def _joined(count: int, arrays: Iterable[Array]) -> Array:
    return np.hstack([np.zeros((count, 0), np.uint8), *arrays])
