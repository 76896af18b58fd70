"""Gives a sliced block cipher CTR over all its lanes, from modes/mode_lanes.inc."""

from dataclasses import replace

from tessera.compiler.protection import Protection
from tessera.firmware.sliced import glue
from tessera.firmware.sliced.signature import Signatures
from tessera.spec import Cipher, Operation

_BITS = 128
# With few lanes, a long text takes more calls of the cipher than the usual cycle limit allows for.
_USUAL_CALLS, _CYCLES_A_CALL = 16, 1_250_000


def _suits(name: str, signatures: Signatures) -> bool:
    """Its key and its block have 128 bits, and its schedule stays in slice words."""
    functions = glue.wrapped(signatures)
    shapes = [
        [(each.output, each.array or each.words) for each in functions.get(f"{name}_{step}", [])]
        for step in ("expand", "encrypt")
    ]
    return f"{name}_ctr" not in signatures and shapes == [
        [(True, True), (False, _BITS)],
        [(True, _BITS), (False, _BITS), (False, True)],
    ]


def operations(name: str, cipher: Cipher, signatures: Signatures, lanes: int) -> list[Operation]:
    """Return those of a description that call `<name>_ctr`, if the circuit can have that."""
    calling = [each for each in cipher.operations if each.call.function == f"{name}_ctr"]
    return [_patient(each, lanes) for each in calling] if _suits(name, signatures) else []


def _patient(operation: Operation, lanes: int) -> Operation:
    calls = 8 * operation.bytes // (_BITS * lanes)
    needed = calls * _CYCLES_A_CALL if calls > _USUAL_CALLS else 0
    return replace(operation, cycle_limit=max(operation.cycle_limit, needed))


def sources(name: str, signatures: Signatures, protection: Protection) -> dict[str, str]:
    """Return the names and the texts of its files."""
    shares, lanes, size = protection.shares, protection.lanes, _BITS // 8
    words = signatures[f"{name}_expand"][0].words
    suffix = glue.SHARED if shares > 1 else glue.SUFFIX
    guard = f"{name}_ctr_h".upper()
    header = f"""// Generated. CTR over all lanes; mode_ctr.h describes it.
#ifndef {guard}
#define {guard}

#include "mode_ctr.h"

typedef struct {{
  _Alignas(4) uint8_t share[{shares}][{size}];
}} {name}_key;

typedef struct {{
  _Alignas(4) uint8_t share[{shares}][{lanes} * {size}];
}} {name}_blocks;

typedef struct {{
  uint32_t words[{words}];
}} {name}_schedule;

DECLARE_CTR({name}, {name}_blocks, {size});

#endif
"""
    arguments = f"{name}, {suffix}, {shares}, {lanes}, {size}, {4 * words}"
    source = f'/* Generated. */\n#include "mode_lanes.inc"\ndefine_ctr_lanes {arguments}\n'
    return {f"{name}_ctr.h": header, f"{name}_ctr.S": source}
