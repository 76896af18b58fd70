"""Writes the C functions `<name>_bytes`, which take plain items.

drivers/lanes.c does the work for one time copy, and `hardened` writes the code for two.
"""

from tessera.compiler.protection import Protection
from tessera.firmware.sliced.hardened import Wrapper
from tessera.firmware.sliced.signature import Parameter, Signature, Signatures

SUFFIX = "_bytes"
_WIDEST_ITEM = 4095  # bits, in the T-DMA
_FOR_ASSEMBLY = """#include "tdma.h"

#define QUOTED(text) #text
#define TEXT(macro) QUOTED(macro)
"""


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


def source(name: str, signatures: Signatures, protection: Protection) -> str:
    """Return the text of `<name>_bytes.c`."""
    define = _hardened if protection.time_copies > 1 else _definition
    definitions = [_FOR_ASSEMBLY] * (define is _hardened)
    definitions += [define(*each, protection) for each in wrapped(signatures).items()]
    return "\n".join([f'// Generated.\n#include "{name}{SUFFIX}.h"\n', *definitions])


def prototype(function: str, parameters: Signature) -> str:
    """Declare a function whose arguments are port0, port1 and so on."""
    declared = (f"{'const ' * (not p.output)}uint32_t *port{n}" for n, p in enumerate(parameters))
    return f"int {function}({', '.join(declared)})"


def _room(parameter: Parameter, protection: Protection) -> int:
    staged = parameter.output or protection.time_copies > 1
    items = protection.lanes * protection.time_copies
    return parameter.words + staged * items * parameter.item_words


def _hardened(function: str, parameters: Signature, protection: Protection) -> str:
    rooms = [0 if each.array else _room(each, protection) for each in parameters]
    return Wrapper(function + SUFFIX, function, parameters, rooms, protection).text()


def _definition(function: str, parameters: Signature, protection: Protection) -> str:
    rooms, ports, arguments = [], [], []
    for number, each in enumerate(parameters):
        port, room = f"port{number}", f"room{number}"
        arguments.append(port if each.array else room)
        if each.array:
            ports.append(f"{{.output = {port}, .bits = {each.words}}}" if each.output else "{0}")
        else:
            rooms.append(f"  uint32_t {room}[{_room(each, protection)}];\n")
            role = "output" if each.output else "input"
            ports.append(f"{{.{role} = {port}, .bits = {each.words}, .room = {room}}}")
    table = "".join(f"      {each},\n" for each in ports)
    counts = f"{protection.shares}, {protection.copies}"
    return f"""{prototype(function + SUFFIX, parameters)} {{
{"".join(rooms)}  const lanes_port ports[] = {{
{table}  }};
  const lanes_call call = {{{counts}, {int(protection.complementary)}, {len(ports)}, ports}};
  const int result = lanes_enter(&call);
  return result ? result : lanes_leave(&call, {function}({", ".join(arguments)}));
}}
"""
