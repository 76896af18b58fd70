"""The options that commands and functions share, each with its help, and checks of options."""

from collections.abc import Collection, Sequence
from numbers import Integral
from os import PathLike
from typing import Annotated

from tessera.support.errors import TesseraError

File = str | PathLike[str]
Folders = File | Sequence[File] | None

Only = Annotated[str | None, "Implementations: names or globs, separated by commas."]
With = Annotated[Folders, "A folder with your own cipher, or several."]
BoardName = Annotated[str, "The board, or the simulator."]
Build = Annotated[File, "Where builds and results go."]
Seed = Annotated[int, "Seeds all that is random."]
Config = Annotated[str | None, "A SoC configuration other than the usual one."]
Baud = Annotated[int | None, "A baud rate other than the board's usual one."]
Operations = Annotated[str | None, "Operations: names or globs; all by default."]
Masks = Annotated[str | bool, "on, or off for the positive control."]
Window = Annotated[str | None, "FIRST:END, in cycles from the trigger."]
TraceFile = Annotated[File | None, "Recorded traces: .npz, .npy, .cwp, .zip, .h5, .ets or .trs."]
Scheduler = Annotated[str | None, "The address of a Dask cluster to run on."]
Workers = Annotated[int | None, "Local workers; one for each core by default."]
Part = Annotated[str | None, "Which of the board's FPGAs, such as 35t."]

# The largest value of an option in any command. `make reference` puts them in the manual.
LIMITS = {
    "BAUD": 10**8,
    "CYCLES": 10**12,
    "INJECTIONS": 10**8,
    "REPLAY": 10**8,
    "SEED": 2**64 - 1,
    "TRACES": 10**10,
    "WINDOW": 10**12,
    "WORKERS": 1_024,
}


class UnusedOptionError(TesseraError):
    """The options in `names` would have no effect."""

    names: Collection[str] = ()


def require_within(least: int, most: int | None = None, **options: int | None) -> None:
    """Refuse an option that is given, and is not a whole number within the bounds.

    Without `most`, its entry in `LIMITS` applies.
    """
    for name, value in options.items():
        whole = isinstance(value, Integral) and not isinstance(value, bool)
        limit = most or LIMITS.get(name)
        if value is not None and not (whole and least <= value <= (limit or value)):
            bounds = f"from {least:,} to {limit:,}" if limit else f"of at least {least:,}"
            raise TesseraError(f"{name}= takes a whole number {bounds}, not {value!r}")


def require_workers(scheduler: str | None, workers: int | None) -> None:
    """Refuse a number of local workers that is out of bounds, or that a cluster makes void."""
    require_within(1, WORKERS=workers)
    if scheduler:
        refuse("the cluster of SCHEDULER= has its own workers", WORKERS=workers)


def require_among(choices: Collection[str], **options: object) -> None:
    """Refuse an option that is given, and is none of the choices."""
    for name, value in options.items():
        if value is not None and value not in choices:
            raise TesseraError(f"{name}= takes {' or '.join(choices)}, not {value!r}")


def masks_are_on(masks: str | bool) -> bool:
    """Read "on" or "off", or a Boolean."""
    if masks in (True, False):
        return bool(masks)
    require_among(("on", "off"), MASKS=masks)
    return masks != "off"


def refuse(reason: str, **options: object) -> None:
    """Fail if any of the options was given."""
    if given := [name for name, value in options.items() if value is not None]:
        error = UnusedOptionError(f"leave out {'= and '.join(given)}=: {reason}")
        error.names = given
        raise error
