"""Recovers bytes of AES-128's last round key from faults that had no effect.

    make faults ONLY=aes/sliced-d1r2t1 MODEL=ineffective WINDOW=37200:37450 OUT=runs.csv
    .venv/bin/python examples/sifa.py runs.csv

A fault that clears a bit has no effect just when that bit was 0. If it is a sum of bits that enter
an S-box of the last round, then only the right key byte makes that sum constant over those runs.
The attack uses their ciphertexts alone, and the key in the file only to say whether it was right.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tessera.leakage import aes

# With fewer runs, a wrong key byte could fit.
FEWEST = 40
PARITIES = np.array([[(x & mask).bit_count() % 2 for mask in range(1, 256)] for x in range(256)])


def guesses(ciphertexts: list[bytes]) -> Iterator[tuple[int, int]]:
    """Yield the places in the ciphertexts at which just one key byte fits, with that byte."""
    inverse = np.argsort(aes.SBOX)
    for place, column in enumerate(np.array([list(each) for each in ciphertexts]).T):
        sums = PARITIES[inverse[np.unique(column) ^ np.arange(256)[:, None]]]
        (fitting,) = np.nonzero((sums == sums[:, :1]).all(axis=1).any(axis=1))
        if len(fitting) == 1:
            yield place, int(fitting[0])


def main() -> None:
    """Attack each fault's runs with the same key."""
    kept, keys = defaultdict(list), b""
    for row in csv.DictReader(Path(sys.argv[1]).read_text().splitlines()):
        if (row["group"], row["outcome"]) == ("same key", "no effect"):
            kept[row["fault"]].append(bytes.fromhex(row["encrypted after"]))
            keys = bytes.fromhex(row["key"])
    for fault, ciphertexts in kept.items():
        for place, guess in guesses(ciphertexts) if len(ciphertexts) >= FEWEST else ():
            lane, byte = divmod(place, 16)
            right = aes.last_round_key(np.frombuffer(keys[16 * lane :][:16], np.uint8))[byte]
            print(
                f"Fault {fault}, from {len(ciphertexts)} ciphertexts: byte {byte} of the last "
                f"round key is {guess:02x}, which is {'right' if guess == right else 'wrong'}"
            )


if __name__ == "__main__":
    main()
