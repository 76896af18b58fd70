"""Checks the options that the commands and the Python functions share."""

from collections.abc import Collection
from numbers import Integral
from os import PathLike

from tessera.support.errors import TesseraError

File = str | PathLike[str]


def require_within(least: int, most: int | None = None, **options: int | None) -> None:
    """Refuse an option that is given, and is not a whole number within the bounds."""
    for name, value in options.items():
        whole = isinstance(value, Integral) and not isinstance(value, bool)
        if value is not None and not (whole and least <= value <= (most or value)):
            bounds = f"from {least:,} to {most:,}" if most else f"of at least {least:,}"
            raise TesseraError(f"{name}= takes a whole number {bounds}, not {value!r}")


def require_among(choices: Collection[str], **options: object) -> None:
    """Refuse an option that is given, and is none of the choices."""
    for name, value in options.items():
        if value is not None and value not in choices:
            raise TesseraError(f"{name}= takes {' or '.join(choices)}, not {value!r}")


def masks_are_on(masks: str | bool) -> bool:
    """Read "on" or "off", or a Boolean."""
    if isinstance(masks, bool):
        return masks
    require_among(("on", "off"), MASKS=masks)
    return masks != "off"


def refuse(reason: str, **options: object) -> None:
    """Fail if any of the options was given."""
    if given := [f"{name}=" for name, value in options.items() if value is not None]:
        raise TesseraError(f"leave out {' and '.join(given)}: {reason}")
