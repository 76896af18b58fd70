"""The ways in which a buffer holds the shares of a value.

The last axis of an array is the bytes of one value, and words are little-endian.
"""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from enum import IntEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tessera.support.errors import TesseraError

Bytes = NDArray[np.uint8]
Masks = np.random.Generator | None
Roles = tuple[NDArray[np.intp], NDArray[np.intp]]
_WORDS = (1, 2, 4, 8)


class Role(IntEnum):
    """What a proof may take a stored bit for.

    A `VALUE` is the secret plus the uniform masks that name it, if there are any. A `CARRYING` mask
    also has a carry from the bit before. An `INDEPENDENT` bit is neither secret nor uniform.
    """

    VALUE = 0
    MASK = 1
    CARRYING = 2
    COPY = 3
    INDEPENDENT = 4


class Scheme(ABC):
    """A sharing. Unless it says otherwise, whole shares follow one another."""

    @property
    def unit(self) -> int:
        """A value is a multiple of so many bytes."""
        return 1

    def stored_size(self, size: int, shares: int) -> int:
        """Return the bytes that a value takes in memory."""
        if size % self.unit:
            raise TesseraError(f"{size:,} bytes are not whole words of {self.unit}")
        return shares * size

    def legal(self, values: Bytes) -> Bytes:
        """Turn any bytes into values that it can share."""
        return values

    @abstractmethod
    def split(self, values: Bytes, shares: int, rng: Masks) -> Bytes:
        """Return fresh shares. Without a generator, the masks are the same for every value."""

    @abstractmethod
    def join(self, stored: Bytes, shares: int) -> Bytes:
        """Undo `split`."""

    def roles(self, size: int, shares: int) -> Roles:
        """Give each stored bit its `Role`, and the number of the bit that it masks or copies."""
        bit = np.arange(8 * size * shares)
        return np.where(bit < 8 * size, Role.VALUE, Role.MASK), bit % max(8 * size, 1)


def _uniform(like: Bytes, rng: Masks) -> Bytes:
    return rng.integers(0, 256, like.shape, np.uint8) if rng else np.zeros_like(like)


def _parts(stored: Bytes, shares: int, word: str = "u1") -> list[NDArray[np.uint64]]:
    return [part.copy().view(word) for part in np.split(stored, shares, axis=-1)]


def _require_word(sharing: object, word: int) -> None:
    if word not in _WORDS:
        raise TesseraError(f"{sharing}: a word has 1, 2, 4 or 8 bytes")


class _Boolean(Scheme):
    def split(self, values: Bytes, shares: int, rng: Masks) -> Bytes:
        masks = [_uniform(values, rng) for _ in range(shares - 1)]
        return np.concatenate([np.bitwise_xor.reduce([values, *masks]), *masks], axis=-1)

    def join(self, stored: Bytes, shares: int) -> Bytes:
        return np.asarray(np.bitwise_xor.reduce(_parts(stored, shares)))


class Plain(_Boolean):
    """One copy, without a mask."""

    def stored_size(self, size: int, shares: int) -> int:
        return size

    def split(self, values: Bytes, shares: int, rng: Masks) -> Bytes:
        return values.copy()

    def join(self, stored: Bytes, shares: int) -> Bytes:
        return stored.copy()

    def roles(self, size: int, shares: int) -> Roles:
        return super().roles(size, 1)


class _Arithmetic(Scheme):
    """Words that mean x0 - x1."""

    @property
    def unit(self) -> int:
        return 4

    def split(self, values: Bytes, shares: int, rng: Masks) -> Bytes:
        first, masks = values.copy(), [_uniform(values, rng) for _ in range(shares - 1)]
        for mask in masks:
            first.view("<u4")[...] += mask.view("<u4")
        return np.concatenate([first, *masks], axis=-1)

    def join(self, stored: Bytes, shares: int) -> Bytes:
        return np.asarray(np.subtract.reduce(_parts(stored, shares, "<u4"))).view(np.uint8)

    def roles(self, size: int, shares: int) -> Roles:
        roles, others = super().roles(size, shares)
        return np.where((roles == Role.MASK) & (others % 32 > 0), Role.CARRYING, roles), others


@dataclass(frozen=True)
class Modular(Scheme):
    """Words of `word` bytes whose sum is the value, modulo `modulus`.

    The function gets shares from 0 to `modulus` - 1, and need not reduce those that it returns.
    They are read as `signed`, by default if the modulus leaves the top bit free.
    """

    modulus: int
    _: KW_ONLY
    word: int
    signed: bool | None = None

    def __post_init__(self) -> None:
        if self.word not in _WORDS[:3]:
            raise TesseraError(f"{self}: a word has 1, 2 or 4 bytes")
        if not 2 <= self.modulus <= 256**self.word:
            raise TesseraError(f"{self}: the modulus must be from 2 to {256**self.word:,}")

    @property
    def unit(self) -> int:
        return self.word

    def _numbers(self, stored: Bytes, kind: str = "u") -> NDArray[np.int64]:
        return np.ascontiguousarray(stored).view(f"<{kind}{self.word}").astype(np.int64)

    def _bytes(self, numbers: NDArray[np.int64]) -> Bytes:
        return (numbers % self.modulus).astype(f"<u{self.word}").view(np.uint8)

    def legal(self, values: Bytes) -> Bytes:
        """All ones become the largest value."""
        numbers = self._numbers(values)
        return self._bytes(np.where(numbers == 256**self.word - 1, -1, numbers))

    def split(self, values: Bytes, shares: int, rng: Masks) -> Bytes:
        numbers = self._numbers(values)
        shape = shares - 1, *numbers.shape
        masks = rng.integers(0, self.modulus, shape) if rng else np.zeros(shape, np.int64)
        return self._bytes(np.concatenate([numbers - masks.sum(axis=0), *masks], axis=-1))

    def join(self, stored: Bytes, shares: int) -> Bytes:
        signed = 2 * self.modulus <= 256**self.word if self.signed is None else self.signed
        numbers = self._numbers(stored, "i" if signed else "u")
        return self._bytes(np.sum(np.split(numbers, shares, axis=-1), axis=0))

    def roles(self, size: int, shares: int) -> Roles:
        """Only modulo a power of two are the bits of a mask uniform."""
        roles, others = super().roles(size, shares)
        place = others % (8 * self.word)
        unused = place >= (self.modulus - 1).bit_length()
        masks = np.where(place > 0, Role.CARRYING, Role.MASK)
        if self.modulus.bit_count() > 1:
            masks[:] = Role.INDEPENDENT
        kinds = np.select([unused, roles == Role.MASK], [Role.INDEPENDENT, masks], roles)
        return kinds, others


@dataclass(frozen=True)
class Rotated(_Boolean):
    """Boolean shares, with each `word` of share i stored rotated to the left by i times `by`."""

    by: int
    _: KW_ONLY
    word: int = 4

    def __post_init__(self) -> None:
        _require_word(self, self.word)

    @property
    def unit(self) -> int:
        return self.word

    def _turned(self, stored: Bytes, shares: int, direction: int) -> Bytes:
        bits, turned = 8 * self.word, []
        for share, words in enumerate(_parts(stored, shares, f"<u{self.word}")):
            left, right = (words.dtype.type(n * share * self.by % bits) for n in (1, -1))
            left, right = (left, right)[::direction]
            turned.append((words << left | words >> right).view(np.uint8))
        return np.concatenate(turned, axis=-1)

    def split(self, values: Bytes, shares: int, rng: Masks) -> Bytes:
        return self._turned(super().split(values, shares, rng), shares, 1)

    def join(self, stored: Bytes, shares: int) -> Bytes:
        return super().join(self._turned(stored, shares, -1), shares)

    def roles(self, size: int, shares: int) -> Roles:
        roles, others = super().roles(size, shares)
        share, bits = np.repeat(np.arange(shares), 8 * size), 8 * self.word
        return roles, others - others % bits + (others - share * self.by) % bits


@dataclass(frozen=True)
class Interleaved(Scheme):
    """All the shares of the first `word` bytes, then those of the next, as in `x[n][SHARES]`.

    The shares are those `of` another sharing.
    """

    word: int
    of: Literal["boolean", "arithmetic"] | Modular | Rotated = "boolean"

    def __post_init__(self) -> None:
        if self.of not in ("boolean", "arithmetic") and not isinstance(self.of, Modular | Rotated):
            raise TesseraError(f'{self}: of= takes "boolean", "arithmetic", Modular or Rotated')
        number = 1 if isinstance(self.of, Rotated) else self._inner.unit
        if self.word < 1 or self.word % number:
            raise TesseraError(f"{self}: word= must be a multiple of {number} bytes")

    @property
    def _inner(self) -> Scheme:
        return NAMED[self.of] if isinstance(self.of, str) else self.of

    @property
    def unit(self) -> int:
        return math.lcm(self.word, self._inner.unit)

    def _order(self, stored_size: int, shares: int) -> NDArray[np.intp]:
        """Say where each byte would be if whole shares followed one another."""
        shape = shares, stored_size // shares // self.word, self.word
        return np.arange(stored_size).reshape(shape).swapaxes(0, 1).ravel()

    def legal(self, values: Bytes) -> Bytes:
        return self._inner.legal(values)

    def split(self, values: Bytes, shares: int, rng: Masks) -> Bytes:
        whole = self._inner.split(values, shares, rng)
        return whole.take(self._order(whole.shape[-1], shares), axis=-1)

    def join(self, stored: Bytes, shares: int) -> Bytes:
        whole = stored.take(np.argsort(self._order(stored.shape[-1], shares)), axis=-1)
        return self._inner.join(whole, shares)

    def roles(self, size: int, shares: int) -> Roles:
        roles, others = self._inner.roles(size, shares)
        order = (8 * self._order(size * shares, shares)[:, None] + np.arange(8)).ravel()
        return roles[order], np.argsort(order)[others[order]]


@dataclass(frozen=True)
class Custom(Scheme):
    """Your own sharing: `share(value, rng)` returns the stored bytes, and `open(stored)` the value.

    `share` must take all its masks from `rng`, a `random.Random`.
    """

    share: Callable[[bytes, random.Random], bytes] = field(repr=False)
    open: Callable[[bytes], bytes] = field(repr=False)

    def _call(self, name: str, *arguments: object) -> bytes:
        try:
            return bytes(memoryview(getattr(self, name)(*arguments)))
        except Exception as error:
            raise TesseraError(f"its `{name}` failed: {type(error).__name__}: {error}") from error

    def stored_size(self, size: int, shares: int) -> int:
        """Try the two functions on the way."""
        value = random.Random(size).randbytes(size)
        once, again = (self._call("share", value, random.Random(0)) for _ in range(2))
        if once != again:
            raise TesseraError("its `share` must take all its masks from `rng`")
        opened = self._call("open", once)
        # A sharing may reduce its values, but then keeps them.
        if len(opened) != size or opened != self._call("open", self._shared(opened, 1)):
            raise TesseraError("its `open` does not undo its `share`")
        return len(once)

    def _shared(self, value: bytes, seed: int) -> bytes:
        return self._call("share", value, random.Random(seed))

    def split(self, values: Bytes, shares: int, rng: Masks) -> Bytes:
        rows = values.reshape(int(np.prod(values.shape[:-1])), values.shape[-1])
        source = random.Random(rng.bytes(32)) if rng else None
        stored = [
            self._call("share", row.tobytes(), source) if source else self._shared(row.tobytes(), 0)
            for row in rows
        ]
        if len(set(map(len, stored))) > 1:
            raise TesseraError("a sharing's `share` must always return the same number of bytes")
        return np.frombuffer(b"".join(stored), np.uint8).reshape(*values.shape[:-1], -1)

    def join(self, stored: Bytes, shares: int) -> Bytes:
        return np.frombuffer(self._call("open", stored.tobytes()), np.uint8)

    def roles(self, size: int, shares: int) -> Roles:
        """Nothing is known of its masks."""
        bit = np.arange(8 * self.stored_size(size, shares))
        return np.full_like(bit, Role.VALUE), bit


NAMED: dict[str, Scheme] = {"boolean": _Boolean(), "arithmetic": _Arithmetic(), "none": Plain()}
