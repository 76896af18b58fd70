"""Writes the manual's command and Python references from the code: `make reference`."""

import inspect
import re
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from typer.main import get_command

import tessera
from tessera.boards import Board
from tessera.cli.app import app
from tessera.results.result import Result
from tessera.support.options import LIMITS
from tessera.support.sources import ROOT
from tessera.support.text import MOST_MIB

_MARK = "<!-- Written by `make reference`. -->"
_BOARD_OPTIONS = inspect.signature(Board.chosen).parameters
_COMMANDS = """
`make bench ONLY=aes` and `tessera bench --only=aes` do the same: a variable of make is the option
of the same name. `make help` lists the targets.

An option that a command does not take, or cannot honour with the others, is refused before anything
runs. With several targets, each gets the options that it takes. `BUILD=` and `SEED=` are accepted
even if nothing is built or random.

Make also reads a target's options from the environment, except `CC`, `DEBUG`, `GDB`, `LIST`, `PORT`
and `WINDOW`. An option from there that would have no effect is left out, with a remark.
A Makefile that calls this one hands on its own command line, unless it sets `MAKEOVERRIDES =`.

`tessera` exits with 0 if every verdict is good, with 1 for a bad verdict, and with 2 for an error.
Make exits with 2 for both.

## Limits

A larger value is refused at once.

| Option | At most |
| --- | --- |
{limits}
| `FACTOR` | 10,000, and no step may pass the limits above |
| `INPUT`, and a known-answer file, circuit, `.arx` source or GDB script | {mib} MiB |

Of these files, only `INPUT` may be a pipe.

## Board options

Every command that runs firmware takes these. Here and below, a value is the default.
"""
_PYTHON = """
These are the names in `tessera.__all__`. The [guide](../guide/python.md) has examples. Each
function also takes the [board options](commands.md#board-options) as keywords. `tessera.spec` and
`tessera.families`, which describe a cipher, are in [their own guide](../guide/ciphers.md).
"""


def _listing(rows: Iterable[tuple[str, object, str]]) -> str:
    """List names with their defaults, if they have one, and their meanings."""
    return "\n".join(
        f"- `{name}{'' if default is None else f'={default}'}`: {meaning}"
        for name, default, meaning in rows
    )


def _options(parameters: Iterable[Any]) -> str:
    shown = [each for each in parameters if not each.hidden]
    return _listing((each.opts[0], each.default, each.help) for each in shown)


def _commands() -> Iterator[str]:
    commands: dict[str, Any] = vars(get_command(app))["commands"]
    limits = "\n".join(f"| `{name}` | {most:,} |" for name, most in LIMITS.items())
    yield from ("# Commands", _MARK, _COMMANDS.format(limits=limits, mib=MOST_MIB).strip())
    yield _options(each for each in commands["bench"].params if each.name in _BOARD_OPTIONS)
    for name, command in commands.items():
        own, text = command.params, command.help
        if {each.name for each in own} >= set(_BOARD_OPTIONS):
            own = [each for each in own if each.name not in _BOARD_OPTIONS]
            text += " It takes the board options."
        yield from (f"## {name}", text, *([_options(own)] if own else []))


def _attributes(kind: type, without: Iterable[str] = ()) -> str:
    fields = getattr(kind, "model_fields", {})
    properties = [name for name, each in vars(kind).items() if isinstance(each, property)]
    return ", ".join(f"`{name}`" for name in [*fields, *properties] if name not in without)


def _python() -> Iterator[str]:
    yield from ("# Python reference", _MARK, _PYTHON.strip())
    for name in sorted(tessera.__all__, key=lambda name: name[0].isupper()):
        thing = getattr(tessera, name)
        yield from (f"## {name}", inspect.getdoc(thing) or "")
        if inspect.isfunction(thing):
            signature = inspect.signature(thing)
            *own, _ = signature.parameters.values()
            yield _listing(
                (p.name, p.default and repr(p.default), get_args(p.annotation)[1]) for p in own
            )
            returned = inspect.formatannotation(signature.return_annotation)
            yield "It returns `" + re.sub(r"[\w.]+\.", "", returned) + "`."
        elif thing is not Result and issubclass(thing, Result):
            inherited = [*Result.model_fields, *dir(Result)]
            yield f"It is a `Result`, and adds {_attributes(thing, inherited)}."
        elif attributes := _attributes(thing):
            yield f"It has {attributes}."


def pages() -> dict[str, str]:
    """Return the text of each page, by its path."""
    parts = {"commands": _commands(), "python": _python()}
    return {f"docs/reference/{name}.md": "\n\n".join(text) + "\n" for name, text in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        (ROOT / path).write_text(text, encoding="utf-8")
