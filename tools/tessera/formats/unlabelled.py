"""Finds the input, output and key in data without labels, and tells the user what it took."""

from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tessera.formats.traces import DATA, Traces, validated
from tessera.support.arrays import Array
from tessera.support.errors import TesseraError
from tessera.support.progress import log

_BLOCK = 16
# One trace that AES explains proves an order, but the first few may have been garbled.
_TRACES_TRIED = 16


def identify(path: Path, traces: Traces, data: Array) -> Traces:
    """Split two or three blocks as AES confirms, or else in the usual order if that can be."""
    if not data.size:
        return traces
    size = data.shape[1]
    about = f"{path}: the {size} unlabelled bytes of a trace are"
    if size not in (2 * _BLOCK, 3 * _BLOCK):
        log.info(f"{about} taken as its input")
        return replace(traces, textin=data)
    blocks = np.hsplit(data, size // _BLOCK)
    splits = {}
    for names in permutations(DATA[: len(blocks)]):
        arrays = traces.arrays() | dict(zip(names, blocks, strict=True))
        splits[", ".join(names)] = validated(traces.samples, arrays, traces.notes)
    for order, split in splits.items():
        if _is_aes(split):
            log.info(f"{about} {order}, as AES confirms")
            return split
    order, split = next(iter(splits.items()))
    given = np.hstack([split.textin, split.key])
    inputs_vary, outputs_vary = ((rows != rows[0]).any() for rows in (given, split.textout))
    if split.textout.any() and inputs_vary != outputs_vary:
        raise TesseraError(
            f"its {size} unlabelled bytes a trace cannot be {order}, since the output would not "
            "change with the input. Name them as the parameters INPUT, OUTPUT and KEY"
        )
    log.warning(f"{about} taken as {order}, {_BLOCK} bytes each; AES cannot confirm that")
    return split


def _is_aes(traces: Traces) -> bool:
    keys = traces.key[:_TRACES_TRIED]
    return 8 * keys.shape[1] in (128, 192, 256) and any(
        Cipher(algorithms.AES(bytes(key)), modes.ECB()).encryptor().update(bytes(text))
        == bytes(out)
        for key, text, out in zip(keys, traces.textin, traces.textout, strict=False)
    )
