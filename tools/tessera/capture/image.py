"""Builds the capture firmware of bench/capture with one implementation."""

from pathlib import Path

from tessera.capture.settings import KEY, Protocol
from tessera.elf import Image
from tessera.firmware import images
from tessera.firmware.implementation import Implementation
from tessera.firmware.layout import USUAL_ARENA
from tessera.serial.simpleserial import MAX_DATA
from tessera.spec import Call, Input, Operation, Output, State

_SOURCES = ("timed_call.S", "capture/main.c", "capture/queue.c")
_FRAMING = {Protocol.V2_1: "simpleserial.c", Protocol.V1_1: "capture/hex_protocol.c"}


def block_api(implementation: Implementation) -> dict[str, object]:
    """Return the macros of block.c, or none unless the cipher encrypts one block as AES does."""
    for operation in implementation.cipher.operations:
        match operation:
            case Operation(
                name="encrypt",
                before=[Call(expand, [State() as schedule, Input(name, key, "boolean")])],
                call=Call(encrypt, [Output(_, out, "boolean"), Input(_, block, "boolean"), state]),
                lanes=1,
            ) if (name, out, state) == (KEY, block, schedule) and max(key, block) <= MAX_DATA:
                return {
                    "EXPAND": expand,
                    "ENCRYPT": encrypt,
                    "SHARES": implementation.shares,
                    "KEY_BYTES": key,
                    "BLOCK_BYTES": block,
                    "SCHEDULE_BYTES": schedule.size,
                }
    return {}


def build(
    build: Path,
    implementation: Implementation,
    protocol: Protocol,
    target: images.Target = images.USUAL,
    arena: int = USUAL_ARENA,
) -> Image:
    """Link the firmware for a version of SimpleSerial."""
    block = block_api(implementation)
    sources = [*_SOURCES, _FRAMING[protocol]]
    if block:
        sources.append("capture/block.c")
    # The prefix keeps them out of the way of the cipher's own macros.
    macros = {**block, "PROTOCOL": protocol.replace(".", "")}
    flags = [f"-DCAPTURE_{name}={value}" for name, value in macros.items()]
    directory = build / "capture" / f"{implementation.name}-{protocol}"
    return images.build_caller(
        directory, implementation, sources, flags, target=target, arena=arena
    )
