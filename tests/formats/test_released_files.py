"""Trace files that version 0.1.0 wrote: one campaign of eight traces, in every format."""

from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.support.whole_traces import read_traces

RELEASED = Path(__file__).with_name("released")
KEY = bytes.fromhex("ffe42279f3bd068366a852c1bb9651f3")
FIXED_INPUT = bytes.fromhex("cd18ec08f6a4e724d26facd2aeb0daf2")
CLASSES = [True, False, False, False, True, True, False, True]


@pytest.mark.parametrize("name", ["aes.npz", "aes.h5", "aes.trs", "aes.cwp"])
def test_a_released_file_opens_whole(name):
    traces = read_traces(RELEASED / name)
    assert traces.samples.shape == (8, 8)
    assert traces.samples[0].tolist() == [894, 767, 863, 720, 726, 772, 813, 861]
    assert traces.samples.sum() == 50_830
    assert traces.fixed.tolist() == [bytes(row) == FIXED_INPUT for row in traces.textin] == CLASSES
    assert traces.key.tobytes() == KEY * 8
    aes = Cipher(algorithms.AES(KEY), modes.ECB()).encryptor()
    assert traces.textout.tobytes() == aes.update(traces.textin.tobytes())
    assert traces.notes == (
        "aes/plain encrypt, cycles 0:8, masks on, noise 0, seed 1, configuration default, "
        "fixed-vs-random"
    )
