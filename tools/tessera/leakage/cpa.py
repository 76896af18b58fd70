"""Attacks a file of AES-128 encryption traces, and says whether the key came out."""

from pathlib import Path

import numpy as np
from cryptography.hazmat.primitives import ciphers

from tessera.campaign import statistics
from tessera.formats import trace_files
from tessera.formats.stored import Samples, StoredTraces
from tessera.leakage import correlation, plot, screening
from tessera.results.identity import identify_traces
from tessera.results.leakage import AttackResult
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.support import progress
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.progress import log

_BLOCK = 16
_FEWEST_TRACES, _STEPS = 10, 30
_LISTED = 100


def attack(file: Path, picture: Path, build: Path) -> AttackResult:
    """Store the best guess and plot the ranks. A key that holds out is a result, not an error."""
    if picture.suffix.lower() != ".png":
        raise TesseraError(f"{picture}: the name of the plot ends in .png")
    store, identity = Store(AttackResult, build), identify_traces(file)
    with trace_files.opened(file) as traces:
        if problem := _unsuitable(traces):
            raise TesseraError(f"cannot attack {file}: {problem}")
        damage = screening.find_damage(traces.samples, len(traces), range(traces.samples.shape[1]))
        try:
            choices = damage.choices(lambda kept: kept.sum() >= _FEWEST_TRACES)
        except TesseraError as error:
            raise TesseraError(f"cannot attack {file}: {error}") from error
        kept, scores = max(((kept, _scores(traces, kept)) for kept in choices), key=_strength)
        doubt = _doubt(traces.samples.only(kept), damage, scores[:, -1])
    if not kept.all():
        log.warning(f"{file}: attacked without {damage.describe(~kept)}")
    count = int(kept.sum())
    counts = _counts(count)
    guess = scores[:, -1].argmax(axis=1).astype(np.uint8)
    known = traces.key[0] if traces.key.size else guess if _explains(guess, traces) else None
    ranks = correlation.ranks(scores, guess if known is None else known)
    whose = "the last guess" if known is None else "the key"
    plot.plot_ranks(picture, f"{file.name}: rank of {whose}", counts, ranks)
    right = (ranks == 1).all(axis=0)[::-1].cumprod().sum()
    result = AttackResult(
        name=file.name,
        file=str(file.resolve()),
        traces=count,
        damaged=len(kept) - count,
        left_out=np.flatnonzero(~kept)[:_LISTED].tolist(),
        doubt=None if right and known is not None else doubt,
        guess=guess.tobytes().hex(),
        true_key=None if known is None else known.tobytes().hex(),
        has_ciphertexts=_has_ciphertexts(traces),
        bytes_ranked_first=None if known is None else int((ranks[:, -1] == 1).sum()),
        recovered_from=counts[-right] if right and known is not None else None,
        identity=identity,
        **origin({"numpy": np.__version__}, "", ""),
    )
    return store.add([result])[0]


def _counts(traces: int) -> list[int]:
    return sorted({round(n) for n in np.geomspace(_FEWEST_TRACES, traces, _STEPS)})


def _scores(traces: StoredTraces, kept: Array) -> Array:
    """Return correlations by key byte, count of traces and guess."""
    samples, counts = traces.samples.only(kept), _counts(int(kept.sum()))
    with progress.tracking("key bytes", list(traces.textin[kept].T)) as columns:
        return np.array([correlation.scores(samples, column, counts) for column in columns])


def _strength(attempt: tuple[Array, Array]) -> float:
    """How far the best guesses stand out of the noise of so many traces."""
    kept, scores = attempt
    return float(scores[:, -1].max(axis=1).mean() * np.sqrt(kept.sum()))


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


def _unsuitable(traces: StoredTraces) -> str | None:
    if len(traces) < _FEWEST_TRACES:
        return f"it takes at least {_FEWEST_TRACES} traces, and there are {len(traces)}"
    if (sizes := (traces.textin.shape[1], traces.key.shape[1])) not in (
        (_BLOCK, _BLOCK),
        (_BLOCK, 0),
    ):
        return f"AES-128 has 16 bytes of plaintext and of key, not {sizes[0]} and {sizes[1]}"
    if (traces.key != traces.key[0]).any():
        return "the key changes between traces"
    if (traces.textin == traces.textin[0]).all():
        return "the plaintext never changes"
    if traces.key.size and _has_ciphertexts(traces) and not _explains(traces.key[0], traces):
        return "its outputs are not the AES-128 encryptions of its inputs"
    return None


def _has_ciphertexts(traces: StoredTraces) -> bool:
    return traces.textout.shape[1] == _BLOCK and bool(traces.textout.any())


def _explains(key: Array, traces: StoredTraces) -> bool:
    """One matching block proves a key, even if others were garbled on their way."""
    if not _has_ciphertexts(traces):
        return False
    aes = ciphers.Cipher(ciphers.algorithms.AES(key.tobytes()), ciphers.modes.ECB())
    blocks = np.frombuffer(aes.encryptor().update(traces.textin.tobytes()), np.uint8)
    return bool((blocks.reshape(-1, _BLOCK) == traces.textout).all(axis=1).any())
