"""Attacks a file of AES-128 encryption traces, and says whether the key came out."""

from pathlib import Path

import numpy as np
from cryptography.hazmat.primitives import ciphers

from tessera.formats import trace_files
from tessera.formats.stored import StoredTraces
from tessera.leakage import correlation, plot
from tessera.results.leakage import AttackResult
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.support import progress
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError

_BLOCK = 16
_FEWEST_TRACES, _STEPS = 10, 30


def attack(file: Path, picture: Path, build: Path) -> AttackResult:
    """Store the best guess and plot the ranks. A key that holds out is a result, not an error."""
    if picture.suffix.lower() != ".png":
        raise TesseraError(f"{picture}: the name of the plot ends in .png")
    store = Store(AttackResult, build)
    with trace_files.opened(file) as traces:
        if problem := _unsuitable(traces):
            raise TesseraError(f"cannot attack {file}: {problem}")
        counts = sorted({round(n) for n in np.geomspace(_FEWEST_TRACES, len(traces), _STEPS)})
        with progress.tracking("key bytes", list(traces.textin.T)) as columns:
            scores = np.array([correlation.scores(traces.samples, c, counts) for c in columns])
    guess = scores[:, -1].argmax(axis=1).astype(np.uint8)
    known = traces.key[0] if traces.key.size else guess if _explains(guess, traces) else None
    ranks = correlation.ranks(scores, guess if known is None else known)
    whose = "the last guess" if known is None else "the key"
    plot.plot_ranks(picture, f"{file.name}: rank of {whose}", counts, ranks)
    right = (ranks == 1).all(axis=0)[::-1].cumprod().sum()
    result = AttackResult(
        name=file.name,
        file=str(file.resolve()),
        traces=len(traces),
        guess=guess.tobytes().hex(),
        true_key=None if known is None else known.tobytes().hex(),
        has_ciphertexts=_has_ciphertexts(traces),
        bytes_ranked_first=None if known is None else int((ranks[:, -1] == 1).sum()),
        recovered_from=counts[-right] if right and known is not None else None,
        **origin({"numpy": np.__version__}, "", ""),
    )
    return store.add([result])[0]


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
