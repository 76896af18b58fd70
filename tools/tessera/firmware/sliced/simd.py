"""Writes the C functions around a circuit that is compiled for several harts in SIMD mode.

The compiled `<name>_interleaved` wants the harts' slice words of a bit side by side. `<name>` takes
them hart after hart, which is what the T-DMA makes of 32 items that each hold one for every hart.
An array of so many lanes is too large for the harness's arena, so `<name>_held` supplies its own.
"""

from dataclasses import replace

from tessera.compiler.protection import Protection
from tessera.firmware.sliced import glue
from tessera.firmware.sliced.signature import Signature, Signatures
from tessera.spec import Argument, Call, Cipher, Operation, State
from tessera.support.errors import TesseraError

INTERLEAVED = "_interleaved"
_HELD = "_held"


def sources(name: str, signatures: Signatures, harts: int) -> dict[str, str]:
    """Return the text of each file but the compiler's own."""
    for function, parameters in signatures.items():
        for each in parameters:
            if not each.array and each.words % 32:
                raise TesseraError(
                    f"port {each.name} of {function} has {each.words} bits, "
                    f"but on {harts} harts a port takes whole words"
                )
    wide = {f: [replace(p, words=harts * p.words) for p in each] for f, each in signatures.items()}
    if unmovable := [f for f in wide if f not in glue.wrapped(wide)]:
        raise TesseraError(f"the T-DMA cannot move the items of {unmovable[0]} for {harts} harts")
    documented = {
        function: [w if p.array else p for p, w in zip(each, wide[function], strict=True)]
        for function, each in signatures.items()
    }
    return {
        f"{name}.h": _header(name, wide, harts),
        f"{name}.c": _source(name, signatures, harts),
        f"{name}{glue.SUFFIX}.h": glue.header(name, documented),
        **glue.source(name, wide, Protection()),
        f"{name}{_HELD}.c": _held(name, wide),
    }


def holding_arrays(cipher: Cipher, signatures: Signatures) -> Cipher:
    """Make the operations call the functions that supply their array."""

    def operation(original: Operation) -> Operation:
        arrays: set[Argument] = set()

        def call(each: Call) -> Call:
            ports = signatures[each.function.removesuffix(glue.SUFFIX)]
            arrays.update(a for a, port in zip(each.arguments, ports, strict=True) if port.array)
            return Call(each.function + _HELD, [a for a in each.arguments if a not in arrays])

        before, after = (list(map(call, calls)) for calls in (original.before, original.after))
        measured = call(original.call)
        if len(arrays) > 1 or not all(isinstance(each, State) for each in arrays):
            raise TesseraError(
                f"on several harts, operation {original.name} may have one per-round port, a State"
            )
        return replace(original, call=measured, before=before, after=after)

    return replace(cipher, operations=[operation(each) for each in cipher.operations])


def _header(name: str, wide: Signatures, harts: int) -> str:
    macro = name.upper()
    lines = [
        f"// Generated. The functions of {name}{INTERLEAVED}.h on the T-DMA's slice words.",
        "//",
        f"// In a port of n bits, bit l of word n * h + b is bit b of item {harts} * l + h. Arrays",
        "// stay interleaved. Call them on hart 0. They return 0, and an output may be an input.",
        f"#ifndef {macro}_SIMD_H\n#define {macro}_SIMD_H\n",
        f'#include "{name}{INTERLEAVED}.h"\n',
        f"#define {macro}_LANES {macro}{INTERLEAVED.upper()}_LANES\n",
    ]
    for function, parameters in wide.items():
        lines += (f"// port{n} is {p.name}: {p.words} words" for n, p in enumerate(parameters))
        lines.append(f"{glue.prototype(function, parameters)};\n")
    return "\n".join([*lines, "#endif\n"])


def _source(name: str, signatures: Signatures, harts: int) -> str:
    start = f'// Generated.\n#include "{name}.h"\n#define HARTS {harts}\n#include "interleave.h"\n'
    return "\n".join(
        [start + glue.LEAVING_SAVED, *(_definition(*each) for each in signatures.items())]
    )


def _definition(function: str, parameters: Signature) -> str:
    items = [(n, each) for n, each in enumerate(parameters) if not each.array]
    arguments = (f"{'port' if each.array else 'slices'}{n}" for n, each in enumerate(parameters))
    body = [
        *(f"uint32_t slices{n}[HARTS * {each.words}];" for n, each in items),
        *(f"interleave(slices{n}, port{n}, {each.words});" for n, each in items if not each.output),
        f"const int result = {function}{INTERLEAVED}({', '.join(arguments)});",
        *(f"separate(port{n}, slices{n}, {each.words});" for n, each in items if each.output),
        *(f"wipe_slices(slices{n}, {each.words});" for n, each in items),
        "return result;",
    ]
    return (
        "\n  ".join([f"WIPES_REGISTERS {glue.prototype(function, parameters)} {{", *body]) + "\n}\n"
    )


def _held(name: str, wide: Signatures) -> str:
    sizes = [each.words for parameters in wide.values() for each in parameters if each.array]
    lines = [f'// Generated, for the harness.\n#include "{name}{glue.SUFFIX}.h"\n']
    if sizes:
        lines.append(f"static uint32_t harness_state[{max(sizes)}];\n")
    for function, parameters in wide.items():
        passed = [each for each in parameters if not each.array]
        arguments = ", ".join(
            "harness_state" if p.array else f"port{passed.index(p)}" for p in parameters
        )
        for each in (function, function + glue.SUFFIX):
            lines.append(
                f"{glue.prototype(each + _HELD, passed)} {{ return {each}({arguments}); }}"
            )
    return "\n".join([*lines, ""])
