"""Writes the functions `<name>_bytes`, which take plain items, and `<name>_shares`.

The macros of drivers/lanes.inc do the work, or drivers/lanes.c for plain items in one time copy.
"""

from tessera.compiler.protection import Protection
from tessera.firmware.sliced.signature import Signature, Signatures

SUFFIX, SHARED = "_bytes", "_shares"
LEAVING_SAVED = '#include "wipe.h"\nLEAVE_SAVED_REGISTERS_ALONE;\n'
_WIDEST_ITEM = 4095  # bits, in the T-DMA


def wrapped(signatures: Signatures) -> Signatures:
    """Choose the functions whose items the T-DMA can move."""
    return {
        function: parameters
        for function, parameters in signatures.items()
        if not {function + SUFFIX, function + SHARED} & set(signatures)
        and all(each.array or each.words <= _WIDEST_ITEM for each in parameters)
    }


def header(name: str, signatures: Signatures, shares: int = 1) -> str:
    """Return the text of `<name>_bytes.h`."""
    guard = f"{name}{SUFFIX}_h".upper()
    lines = [
        f"// Generated. The functions of {name}.h on items; lanes.h gives their results.",
        f"#ifndef {guard}\n#define {guard}\n",
        f'#include "{name}.h"\n#include "lanes.h"\n',
    ]
    for function, parameters in wrapped(signatures).items():
        for number, each in enumerate(parameters):
            items = f"{name.upper()}_LANES items of {each.words} bits, each in whole words"
            what = f"{each.words} slice words" if each.array else items
            lines.append(f"// port{number} is {each.name}: {what}")
        lines.append(f"{prototype(function + SUFFIX, parameters)};\n")
        if shares > 1:
            lines.append(f"// The same, with {shares} shares of all the items, one after the other")
            lines.append(f"{prototype(function + SHARED, parameters)};\n")
    return "\n".join([*lines, "#endif\n"])


def source(name: str, signatures: Signatures, protection: Protection) -> dict[str, str]:
    """Return the names and the texts of the files that define the functions."""
    functions, p = wrapped(signatures).items(), protection

    def assembly(suffix: str, parts: int) -> dict[str, str]:
        counts = f"{p.shares}, {p.copies}, {int(p.complementary)}, {p.time_copies}"
        start = f'/* Generated. */\n#include "lanes.inc"\nlanes_protection {counts}\n'
        bodies = (_in_assembly(*each, suffix, parts) for each in functions)
        return {f"{name}{suffix}.S": "\n".join([start, *bodies])}

    shared = assembly(SHARED, p.shares) if p.shares > 1 else {}
    if p.time_copies > 1:
        return shared | assembly(SUFFIX, 1)
    start = f'// Generated.\n#include "{name}{SUFFIX}.h"\n{LEAVING_SAVED}'
    bodies = (_in_c(*each, protection) for each in functions)
    return shared | {f"{name}{SUFFIX}.c": "\n".join([start, *bodies])}


def prototype(function: str, parameters: Signature) -> str:
    """Declare a function whose arguments are port0, port1 and so on."""
    declared = (
        f"uint32_t *port{number}" if each.output else f"const uint32_t *port{number}"
        for number, each in enumerate(parameters)
    )
    return f"int {function}({', '.join(declared)})"


def _in_assembly(function: str, parameters: Signature, suffix: str, parts: int) -> str:
    lines = []
    for number, each in enumerate(parameters):
        kind = f"{'OUTPUT' if each.output else 'INPUT'}_{'ARRAY' if each.array else 'ITEMS'}"
        lines.append(f"lanes_port {number}, {kind}, {each.words}\n")
    lines.append(f"lanes_function {function}{suffix}, {function}, {len(parameters)}, {parts}\n")
    return "".join(lines)


def _in_c(function: str, parameters: Signature, protection: Protection) -> str:
    buffers, ports, arguments = [], [], []
    for number, each in enumerate(parameters):
        port, slices = f"port{number}", f"slices{number}"
        arguments.append(port if each.array else slices)
        if each.array:
            ports.append(f"{{.output = {port}, .bits = {each.words}}}" if each.output else "{0}")
        else:
            staged = protection.lanes * each.item_words if each.output else 0
            buffers.append(f"  uint32_t {slices}[{each.words + staged}];\n")
            role = "output" if each.output else "input"
            ports.append(f"{{.{role} = {port}, .bits = {each.words}, .slices = {slices}}}")
    table = "".join(f"      {each},\n" for each in ports)
    counts = f"{protection.shares}, {protection.copies}"
    return f"""{prototype(function + SUFFIX, parameters)} {{
{"".join(buffers)}  const lanes_port ports[] = {{
{table}  }};
  const lanes_call call = {{{counts}, {int(protection.complementary)}, {len(ports)}, ports}};
  const int result = lanes_enter(&call);
  return result ? result : lanes_leave(&call, {function}({", ".join(arguments)}));
}}
"""
