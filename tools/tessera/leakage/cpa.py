"""Attacks a file of AES traces in each way that its data allows, and says what came out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tessera.campaign import statistics
from tessera.formats import trace_files
from tessera.formats.stored import Samples, StoredTraces
from tessera.leakage import aes, correlation, plot, screening, targets
from tessera.leakage.targets import Target
from tessera.results.identity import identify_traces
from tessera.results.leakage import AttackResult
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.progress import log

_FEWEST_TRACES, _STEPS = 10, 30
_LISTED = 100
# Fewer bytes of a known key rank first by chance too often to speak for a target.
_TELLING = 3


@dataclass(frozen=True)
class _Attempt:
    """One target on the `kept` traces. `key` is the file's, or a guess that its texts confirm."""

    target: Target
    kept: Array
    scores: Array
    round_key: Array
    standing: Array
    key: Array | None

    @property
    def right(self) -> int:
        """How many bytes are known to be right."""
        return (
            0 if self.key is None else int(sum(self.round_key == self.target.round_key(self.key)))
        )

    @property
    def evidence(self) -> tuple[int, int]:
        """What speaks for it. This is zero for noise."""
        return self.right * (self.right >= _TELLING), int(self.standing.sum())

    @property
    def strength(self) -> float:
        """How far the best guesses stand out of the noise of so many traces."""
        return float(self.scores.max(axis=1).mean() * np.sqrt(self.kept.sum()))


def attack(file: Path, picture: Path, build: Path) -> AttackResult:
    """Store the best guess and plot the ranks. A key that holds out is a result, not an error."""
    if picture.suffix.lower() != ".png":
        raise TesseraError(f"{picture}: the name of the plot ends in .png")
    store, identity = (
        Store(AttackResult, build),
        identify_traces(file, trace_files.companions(file)),
    )
    with trace_files.opened(file) as traces:
        try:
            if len(traces) < _FEWEST_TRACES:
                raise TesseraError(
                    f"it takes at least {_FEWEST_TRACES} traces, and there are {len(traces)}"
                )
            possible, window = targets.possible(traces), range(traces.samples.shape[1])
            damage = screening.find_damage(traces.samples, len(traces), window)
            choices = damage.choices(lambda kept: kept.sum() >= _FEWEST_TRACES)
        except TesseraError as error:
            raise TesseraError(f"cannot attack {file}: {error}") from error
        best = _search(traces, possible, choices)
        target, kept, count = best.target, best.kept, int(best.kept.sum())
        counts = _counts(count)
        scores = _scores(traces, target, kept, counts)
        doubt = _doubt(traces.samples.only(kept), damage, best.scores)
    if not kept.all():
        log.warning(f"{file}: attacked without {damage.describe(~kept)}")
    known = best.key is not None
    ranked = best.round_key if best.key is None else target.round_key(best.key)
    ranks = correlation.ranks(scores, ranked)
    whose = "the key" if known else "the last guess"
    plot.plot_ranks(picture, f"{file.name}: rank of {whose}", counts, ranks)
    right = (ranks == 1).all(axis=0)[::-1].cumprod().sum() * known
    result = AttackResult(
        name=file.name,
        file=str(file.resolve()),
        traces=count,
        damaged=len(kept) - count,
        left_out=np.flatnonzero(~kept)[:_LISTED].tolist(),
        doubt=None if right or best.standing.all() else doubt,
        guess=target.key(best.round_key).tobytes().hex(),
        true_key=None if best.key is None else best.key.tobytes().hex(),
        has_ciphertexts=targets.has_both_texts(traces),
        bytes_ranked_first=int((ranks[:, -1] == 1).sum()) if known else None,
        recovered_from=counts[-right] if right else None,
        text=target.text,
        round=target.round,
        model=target.model,
        round_key=best.round_key.tobytes().hex(),
        standing_out=np.flatnonzero(best.standing).tolist(),
        identity=identity,
        **origin({"numpy": np.__version__}, "", ""),
    )
    return store.add([result])[0]


def _search(traces: StoredTraces, possible: list[Target], choices: list[Array]) -> _Attempt:
    """Try targets until one gives the key. If all give noise, the first stands for them."""
    attempts = []
    for target in possible:
        tries = [_attempt(traces, target, kept, len(possible)) for kept in choices]
        attempts.append(max(tries, key=lambda each: (each.right == aes.BLOCK, each.strength)))
        if attempts[-1].right == aes.BLOCK:
            break
    return max(attempts, key=lambda each: each.evidence)


def _attempt(traces: StoredTraces, target: Target, kept: Array, rivals: int) -> _Attempt:
    count = int(kept.sum())
    scores = _scores(traces, target, kept, [count])[:, 0]
    round_key = scores.argmax(axis=1).astype(np.uint8)
    guess = target.key(round_key)
    key = traces.key[0] if traces.key.size else guess if target.confirms(guess, traces) else None
    standing = correlation.stands_out(scores, count, rivals * traces.samples.shape[1])
    return _Attempt(target, kept, scores, round_key, standing, key)


def _counts(traces: int) -> list[int]:
    return sorted({round(n) for n in np.geomspace(_FEWEST_TRACES, traces, _STEPS)})


def _scores(traces: StoredTraces, target: Target, kept: Array, counts: list[int]) -> Array:
    return target.scores(traces.samples.only(kept), getattr(traces, target.text)[kept], counts)


def _doubt(samples: Samples, damage: screening.Damage, correlations: Array) -> str | None:
    """Say why a failure would mean nothing. A correlation beyond chance shows a working set-up."""
    count, width = samples.shape
    if damage.widespread:
        return damage.summary
    # Fisher's transformation makes a correlation normal.
    chance = np.tanh(statistics.threshold(correlations.size * width, count) / np.sqrt(count - 3))
    if correlations.max() > chance or screening.shows_a_program(samples):
        return None
    return screening.NO_PROGRAM
