"""All that a simulated SoC holds between two calls: RAM, registers and the devices' memories."""

from itertools import count, product

import numpy as np

from tessera.firmware.disassembly import REGISTERS
from tessera.simulator.soc import Simulator
from tessera.support.arrays import Array
from tessera.toolchain import rtl

RAM = "RAM"

# The bytes of each place, by the name that users know
Contents = dict[str, Array]


def read(simulator: Simulator) -> Contents:
    """Read every place, which takes no simulated time."""
    paths = rtl.table("signals.toml")["contents"]
    found = {RAM: simulator.ram()}
    for hart in count():
        scope = rtl.scope("hart", hart)
        even, odd = (simulator.signal(scope + paths["bank"].format(bank=n)) for n in (0, 1))
        if not even:
            break
        banks = bytes(4) + even, odd  # x0 has no storage
        for number, name in enumerate(REGISTERS):
            word = banks[number % 2][4 * (number // 2) :][:4]
            found[f"{name} of hart {hart}" if hart else name] = word
    arx = (paths["arx"].format(copy=copy, half=half) for copy, half in product((0, 1), repeat=2))
    found["the T-DMA"] = simulator.signal(paths["tdma"])
    found["the ARX element"] = b"".join(map(simulator.signal, arx))
    return {place: np.frombuffer(data, np.uint8) for place, data in found.items()}
