"""Finds undeclared wires and constant indices out of range, which Yosys lets pass.

No one report has them all. Yosys warns about vectors, also in the loops that it unrolls. For arrays
and parameters it is silent, but its syntax tree shows the undefined value. And only slang tells the
dimensions of an array apart.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

_MODULE = re.compile(r"^Generating RTLIL representation for module `\\?(.*)'\.$", re.M)
_UNDECLARED = re.compile(r"^(\S+): Warning: Identifier `\\(.*)' is implicitly declared", re.M)
_OUTSIDE = re.compile(r"^(\S+): Warning: Range .*out of bounds on signal `\\(?:.*\.)?(.*)':", re.M)
_UNDEFINED = re.compile(r"AST_CONSTANT <(source(\d+)\.v:(\d+))\.(\d+)-\3\.(\d+)> bits='[01]*x")
_DONT_CARE = re.compile(r"PARAM\w* <.*> str='\\(.*?)'.*\n *AST_CONSTANT <.*> bits='[01]*x")
_OWN_DEFAULT = re.compile(r"str='\$mem.* in_lvalue\n *AST_CONSTANT")
_MEMORY = re.compile(r"AST_MEMORY <.*> str='\\(.*?)'(?:.*\n){4} *AST_RANGE .*=\[(\d+):(\d+)\]")
_ACCESS = re.compile(
    r"AST_MEM(?:RD|INIT) <(\S+)> str='\\(.*?)'.*\n *AST_CONSTANT <.*> bits='([01]+)'"
)
SLANG_WARNINGS = ("index-oob", "range-oob", "range-width-oob")


class Mistake(NamedTuple):
    """`module` is Yosys's name for it, or a name of no module for code outside them all."""

    module: str
    place: str
    reason: str


def in_log(log: str, texts: Sequence[str]) -> Iterator[Mistake]:
    """Read Yosys's log, with its syntax trees, given the text of each source."""
    _, *parts = _MODULE.split(log)
    for module, report in zip(parts[::2], parts[1::2], strict=True):
        for place, name in _UNDECLARED.findall(report):
            yield Mistake(module, place, f"`{name}` is not declared")
        outside = [*_OUTSIDE.findall(report), *_undefined(report, texts), *_addresses(report)]
        for place, name in outside:
            yield Mistake(module, place, f"an index of `{name}` is out of range")


def in_diagnostics(diagnostics: Sequence[Mapping[str, Any]]) -> Iterator[Mistake]:
    """Read slang's findings. Its other complaints are about code that Yosys understands."""
    for each in diagnostics:
        if each.get("optionName") in SLANG_WARNINGS:
            top = each.get("symbolPath", "").partition(".")[0]
            yield Mistake(top, each["location"], f"an index is out of range: {each['message']}")


def _undefined(tree: str, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The selections that became x, unless the source or a variable index gave that value."""
    dont_care = _DONT_CARE.findall(tree)
    for place, file, line, start, end in _UNDEFINED.findall(_OWN_DEFAULT.sub("", tree)):
        lines = texts[int(file)].split("\n")
        row = "".join(lines[int(line) - 1 : int(line)]).encode()  # Yosys counts bytes
        text = row[int(start) - 1 :].decode(errors="replace")
        found = re.match(r"([A-Za-z_][\w$]*)\s*\[", text)
        if found and len(found[1]) == int(end) - int(start) and found[1] not in dont_care:
            yield place, found[1]


def _addresses(tree: str) -> Iterator[tuple[str, str]]:
    """The constant addresses that lie outside their memories."""
    words = {name: range(int(low), int(high) + 1) for name, high, low in _MEMORY.findall(tree)}
    for place, name, address in _ACCESS.findall(tree):
        if name in words and int(address, 2) not in words[name]:
            yield place, name
