"""The values of AES that a file's traces may leak, since it does not say what was recorded.

Decryption computes the states of encryption in reverse. So the S-boxes next to the plaintext give
the first round key in either direction, and those next to the ciphertext give the last.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tessera.formats.stored import Samples, StoredTraces
from tessera.leakage import aes, correlation
from tessera.support import progress
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError


@dataclass(frozen=True)
class Target:
    """The state one S-box away from an array `text`, which is plaintext if the `round` is first.

    Its bytes leak their `weight`, or their `distance` from the text that shares their register.
    Decryption with T-tables never holds these bytes, and leaks the weight of their `table` entry.
    """

    text: Literal["textin", "textout"]
    round: Literal["first", "last"]
    model: Literal["weight", "distance", "table"]

    @property
    def decrypts(self) -> bool:
        """Whether the device's input is then the ciphertext."""
        return (self.text == "textin") == (self.round == "last")

    def scores(self, samples: Samples, texts: Array, counts: list[int]) -> Array:
        """Return correlations by byte of the round key, count of traces and guess."""
        box, places = aes.SBOX, np.argsort(aes.SHIFTED)
        if self.round == "last":
            box = aes.INVERSE_TABLE if self.model == "table" else aes.INVERSE_SBOX
            places = aes.SHIFTED
        others = texts[:, places] if self.model == "distance" else np.zeros_like(texts)
        what = f"{self.round} round key from {self.text}, by {self.model}"
        with progress.tracking(what, list(zip(texts.T, others.T, strict=True))) as columns:
            return np.array([correlation.scores(samples, t, counts, box, o) for t, o in columns])

    def round_key(self, key: Array) -> Array:
        """Return the part of a key's schedule that this attacks."""
        return key[: aes.BLOCK] if self.round == "first" else aes.last_round_key(key)

    def key(self, round_key: Array) -> Array:
        """Return the AES-128 key that has this round key."""
        return round_key if self.round == "first" else aes.key_of_last_round(round_key)

    def confirms(self, key: Array, traces: StoredTraces) -> bool:
        """Say whether a key turns the file's inputs into its outputs, in this direction."""
        texts = [traces.textin, traces.textout]
        return has_both_texts(traces) and aes.encrypts(key, *texts[:: -1 if self.decrypts else 1])


# The likeliest first: software leaks weights, and hardware the distance in its last round.
_TARGETS = (
    Target("textin", "first", "weight"),
    Target("textout", "last", "weight"),
    Target("textout", "last", "distance"),
    Target("textin", "last", "weight"),
    Target("textout", "first", "weight"),
    Target("textin", "last", "table"),
    Target("textout", "last", "table"),
    Target("textout", "first", "distance"),
    Target("textin", "first", "distance"),
    Target("textin", "last", "distance"),
)


def has_both_texts(traces: StoredTraces) -> bool:
    """Say whether a guess can be checked against inputs and outputs."""
    return _is_given(traces.textin) and _is_given(traces.textout)


def _is_given(texts: Array) -> bool:
    """Tools store zeros for what they did not record."""
    return texts.shape[1] == aes.BLOCK and bool(texts.any())


def possible(traces: StoredTraces) -> list[Target]:
    """Return the targets that agree with a file's data, or say why there is none."""
    given = [name for name in ("textin", "textout") if _is_given(getattr(traces, name))]
    text_size, key_size = traces.textin.shape[1] or traces.textout.shape[1], traces.key.shape[1]
    if text_size != aes.BLOCK or key_size not in (0, *aes.KEY_SIZES):
        raise TesseraError(
            f"AES has 16 bytes of text and 16, 24 or 32 of key, not {text_size} and {key_size}"
        )
    if (traces.key != traces.key[0]).any():
        raise TesseraError("the key changes between traces")
    texts = getattr(traces, given[0]) if given else traces.textin
    if (texts == texts[0]).all():
        raise TesseraError("the plaintext never changes")
    targets = [target for target in _TARGETS if target.text in given]
    if key_size and has_both_texts(traces):
        targets = [target for target in targets if target.confirms(traces.key[0], traces)]
    if not targets:
        raise TesseraError(
            f"its outputs are not the AES-{8 * key_size} encryptions or decryptions of its inputs"
        )
    return targets
