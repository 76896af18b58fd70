"""Writes the functions `<name>_bytes`, which take plain items.

drivers/lanes.c does the work for one time copy, and the macros of drivers/lanes.inc for two.
"""

from tessera.compiler.protection import Protection
from tessera.firmware.sliced.signature import Signature, Signatures

SUFFIX = "_bytes"
_WIDEST_ITEM = 4095  # bits, in the T-DMA


def wrapped(signatures: Signatures) -> Signatures:
    """Choose the functions whose items the T-DMA can move."""
    return {
        function: parameters
        for function, parameters in signatures.items()
        if function + SUFFIX not in signatures
        and all(each.array or each.words <= _WIDEST_ITEM for each in parameters)
    }


def header(name: str, signatures: Signatures) -> str:
    """Return the text of `<name>_bytes.h`."""
    guard = f"{name}{SUFFIX}_h".upper()
    lines = [
        f"// Generated. The functions of {name}.h on plain items; lanes.h gives their results.",
        f"#ifndef {guard}\n#define {guard}\n",
        f'#include "{name}.h"\n#include "lanes.h"\n',
    ]
    for function, parameters in wrapped(signatures).items():
        for number, each in enumerate(parameters):
            items = f"{name.upper()}_LANES items of {each.words} bits, each in whole words"
            what = f"{each.words} slice words" if each.array else items
            lines.append(f"// port{number} is {each.name}: {what}")
        lines.append(f"{prototype(function + SUFFIX, parameters)};\n")
    return "\n".join([*lines, "#endif\n"])


def source(name: str, signatures: Signatures, protection: Protection) -> dict[str, str]:
    """Return the name and the text of the file that defines the functions."""
    functions = wrapped(signatures).items()
    if protection.time_copies == 1:
        parts = [f'// Generated.\n#include "{name}{SUFFIX}.h"\n']
        parts += (_in_c(*each, protection) for each in functions)
        return {f"{name}{SUFFIX}.c": "\n".join(parts)}
    counts = f"{protection.shares}, {protection.copies}, {int(protection.complementary)}"
    parts = [f'/* Generated. */\n#include "lanes.inc"\nlanes_protection {counts}\n']
    parts += (_in_assembly(*each) for each in functions)
    return {f"{name}{SUFFIX}.S": "\n".join(parts)}


def prototype(function: str, parameters: Signature) -> str:
    """Declare a function whose arguments are port0, port1 and so on."""
    declared = (
        f"uint32_t *port{number}" if each.output else f"const uint32_t *port{number}"
        for number, each in enumerate(parameters)
    )
    return f"int {function}({', '.join(declared)})"


def _in_assembly(function: str, parameters: Signature) -> str:
    lines = []
    for number, each in enumerate(parameters):
        kind = f"{'OUTPUT' if each.output else 'INPUT'}_{'ARRAY' if each.array else 'ITEMS'}"
        lines.append(f"lanes_port {number}, {kind}, {each.words}\n")
    return "".join(lines) + f"lanes_function {function}{SUFFIX}, {function}, {len(parameters)}\n"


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
