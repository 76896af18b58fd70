"""Runs a user's operation on many inputs, to find the one on which it fails."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tessera.spec import Operation, Values
from tessera.support import progress
from tessera.support.errors import TesseraError
from tessera.target.session import Session, draw_inputs

# As many runs as fit in so many cycles
_MOST_RUNS, _CYCLES = 2048, 1_500_000
# A run has hung if it takes so many times as long as the last, and so many cycles more.
_SLOWEST, _GRACE = 50, 200_000
_BYTES_SHOWN = 64


def affordable(session: Session) -> int:
    """Say how many more runs to check.

    The built-in ciphers have the tests for that, and a board's serial line is too slow.
    """
    if session.implementation.built_in or not session.simulated:
        return 0
    return min(_CYCLES // session.last_run, _MOST_RUNS)


def drawn(session: Session, operation: Operation, count: int) -> Iterator[Values]:
    """Yield so many inputs: zeros, ones, and then random ones."""
    for number in range(count):
        byte = b"\0\xff"[number : number + 1]
        alike = {each.name: byte * each.size for each in operation.inputs if byte}
        yield draw_inputs(session.implementation, operation, session.rng, **alike)


def check_all(session: Session, operation: Operation, inputs: Iterable[Values]) -> None:
    """Check an operation that has worked once on more inputs."""
    with (
        progress.working(f"Checking {session.implementation.name} {operation.name}"),
        session.impatient(_SLOWEST * session.last_run + _GRACE),
    ):
        for values in inputs:
            with naming_inputs(values):
                session.check(operation, values)


@contextmanager
def naming_inputs(inputs: Values) -> Iterator[None]:
    """Add to an error that others passed, and which inputs these were."""

    def text(value: object) -> object:
        if not isinstance(value, bytes):
            return value
        return value[:_BYTES_SHOWN].hex() + "..." * (len(value) > _BYTES_SHOWN)

    try:
        yield
    except TesseraError as error:
        given = ", ".join(f"{name}={text(value)}" for name, value in inputs.items()) or "no input"
        sometimes = f"It works for other inputs or masks, and failed with {given}"
        raise type(error)(f"{error}\n{sometimes}") from error
