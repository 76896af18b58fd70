"""Makes a command of a function whose parameters are annotated with their help."""

import inspect
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Option

from tessera.boards import Board
from tessera.support.options import File, Folders, UnusedOptionError
from tessera.support.progress import log

Command = Callable[..., None]

# Where a flag is not its parameter's name
_FLAGS = {"folder": "with", "evaluation": "eval", "listing": "list", "settings": "set"}
# Where Python takes more kinds of value than a command line has
_TYPES: dict[object, object] = {
    File: Path,
    File | None: Path | None,
    Folders: list[Path] | None,
    str | bool: str,
}


def like(function: Callable[..., object]) -> Callable[[Command], Command]:
    """Give a command the keywords of a function of the API, as its options."""

    def decorate(command: Command) -> Command:
        command.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        return command

    return decorate


def parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    """List a function's parameters, with the `BoardOptions` in place of `**options`."""
    found = list(inspect.signature(function).parameters.values())
    if found and found[-1].kind is inspect.Parameter.VAR_KEYWORD:
        found[-1:] = inspect.signature(Board.chosen).parameters.values()
    return found


def _flag(parameter: inspect.Parameter) -> str:
    return _FLAGS.get(parameter.name, parameter.name).replace("_", "-")


def for_typer(command: Command, without: Collection[str] = ()) -> Command:
    """Declare each parameter that is annotated with a text as an option with that help."""

    taken = [each for each in parameters(command) if each.name not in without]

    def wrapper(**values: Any) -> None:
        # The Makefile names here the options that it found in the environment.
        optional = set(os.environ.get("TESSERA_OPTIONAL", "").split())
        while True:
            try:
                return command(**values)
            except UnusedOptionError as error:
                if not (unused := optional.intersection(error.names)):
                    raise
            log.info(f"The environment's {'= and '.join(sorted(unused))}= cannot apply here")
            values |= {each.name: each.default for each in taken if _flag(each).upper() in unused}
            optional -= unused

    declared = []
    for each in taken:
        kind, note = get_args(each.annotation)
        if isinstance(note, str):
            note = Option(f"--{_flag(each)}", help=note, metavar=_flag(each).upper())
        declared.append(each.replace(annotation=Annotated[_TYPES.get(kind, kind), note]))
    wrapper.__signature__ = inspect.Signature(declared)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in declared}
    wrapper.__doc__ = command.__doc__
    return wrapper
