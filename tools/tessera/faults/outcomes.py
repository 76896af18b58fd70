"""Says what came of each run with a fault, from how it ended and what it left in its outputs."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from tessera.firmware.layout import Layout
from tessera.firmware.shares import DisagreementError, scheme
from tessera.gates.faults import FINISHED, MISMATCHED, REJOINED
from tessera.spec import Values
from tessera.support.arrays import Array

_ONES = np.array([number.bit_count() for number in range(256)], np.uint8)


class FaultOutcome(IntEnum):
    """From `UNDETECTED_WRONG` on, a fault went unnoticed. A larger number is worse."""

    NO_EFFECT = 0
    DETECTED_UNCHANGED = 1
    DETECTED_CHANGED = 2
    CRASHED = 3
    UNDETECTED_WRONG = 4
    RELEASED = 5
    ACCEPTED = 6

    @property
    def words(self) -> str:
        """Its name in a report."""
        return self.name.lower().replace("_", " ")


class Judge:
    """A row of `stored` has the bytes of the arena's `words` that hold outputs."""

    def __init__(self, layout: Layout, arena: Array) -> None:
        self._outputs, self._shares = layout.operation.outputs, layout.shares
        spans = [layout.spans[each.name] for each in self._outputs]
        offsets = [np.arange(span.start, span.stop) for span in spans]
        self.words = np.unique(np.concatenate(offsets) // 4)
        self._columns = [4 * self.words.searchsorted(each // 4) + each % 4 for each in offsets]
        self._before = arena.view(np.uint32)[self.words].view(np.uint8)

    def opened(self, stored: Array) -> dict[str, bytes] | None:
        """Return the plain outputs of one run, or None if their copies disagree."""
        try:
            parts = self._open(stored[None])
        except DisagreementError:
            return None
        return {each.name: part.tobytes() for each, part in zip(self._outputs, parts, strict=True)}

    def _open(self, stored: Array) -> list[Array]:
        return [
            scheme(each.sharing).join(np.ascontiguousarray(stored[:, columns]), self._shares)
            for each, columns in zip(self._outputs, self._columns, strict=True)
        ]

    def _differ(self, stored: Array, right: Array) -> Array:
        """Copies that disagree are wrong. Few do, so they are found by halving."""
        try:
            return np.asarray((np.concatenate(self._open(stored), axis=1) != right).any(axis=1))
        except DisagreementError:
            if len(stored) == 1:
                return np.ones(1, bool)
        halves = zip(np.array_split(stored, 2), np.array_split(right, 2), strict=True)
        return np.concatenate([self._differ(*half) for half in halves])

    def _has_text(self, stored: Array, expected: Values) -> Array:
        """Whether an output that must be wiped has a byte that is new, and no single bit."""
        pairs = zip(self._outputs, self._columns, strict=True)
        wiped = [columns for each, columns in pairs if not any(expected[each.name])]
        columns = np.concatenate([np.zeros(0, int), *wiped])
        left = stored[:, columns]
        return np.asarray(((_ONES[left] > 1) & (left != self._before[columns])).any(axis=1))

    def classify(
        self, ends: Array, stored: Array, expected: Sequence[Values], which: Array
    ) -> Array:
        """Judge runs, each by its own row of `stored` and the `expected` values that it numbers.

        A function reports a fault by returning other than an expected 0. Where it must return
        a negative value, it verifies, and is wrong only if it returns 0 or leaves text.
        """
        outcomes = np.full(len(ends), FaultOutcome.CRASHED, np.uint8)
        done = np.isin(ends["ending"], (FINISHED, REJOINED, MISMATCHED))
        ends, stored, which = ends[done], stored[done], which[done]
        joined = (b"".join(each[output.name] for output in self._outputs) for each in expected)
        right = np.array([np.frombuffer(each, np.uint8) for each in joined])
        # A wiped output is common, and its copies may disagree.
        blank = ~stored.any(axis=1)
        changed = np.zeros(len(ends), bool)
        for number in np.unique(which[blank]):
            nothing = np.zeros((1, stored.shape[1]), np.uint8)
            changed[blank & (which == number)] = self._differ(nothing, right[[number]])[0]
        if not blank.all():
            changed[~blank] = self._differ(stored[~blank], right[which[~blank]])

        result, unknown = ends["result"].astype(np.int32), "result" not in expected[0]
        wanted = result if unknown else np.array([e["result"] for e in expected], np.int64)[which]
        astray = result != wanted.astype(np.int32)
        verifies = (wanted < 0) & (not unknown)
        trapped = ends["ending"] == MISMATCHED
        detected = trapped | (astray & (wanted == 0)) | (verifies & (astray | changed))
        leaves_text = verifies & ~trapped & self._has_text(stored, expected[0])
        choices = {
            FaultOutcome.ACCEPTED: verifies & ~trapped & (result == 0),
            FaultOutcome.RELEASED: leaves_text,
            FaultOutcome.DETECTED_CHANGED: detected & changed,
            FaultOutcome.DETECTED_UNCHANGED: detected,
            FaultOutcome.UNDETECTED_WRONG: changed | astray,
        }
        outcomes[done] = np.select(list(choices.values()), list(choices), FaultOutcome.NO_EFFECT)
        return outcomes
