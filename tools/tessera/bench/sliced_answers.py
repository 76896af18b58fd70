"""Checks known answers on a sliced variant, with a different one in each lane."""

from collections.abc import Iterator, Sequence

from tessera.bench.monte_carlo import operation_for
from tessera.firmware.implementation import Implementation
from tessera.firmware.sliced.operations import as_item
from tessera.formats.answers import Record
from tessera.spec import Answer, Length, Operation, Tests, Values
from tessera.support import progress
from tessera.support.errors import FatalError, TesseraError
from tessera.target.session import (
    Session,
    WrongAnswerError,
    draw_inputs,
    host_call,
    in_lane,
    wrong_lanes,
)

_Lane = tuple[Record, Answer]


def possible(implementation: Implementation, answers: Sequence[Answer]) -> list[Answer]:
    """Put what can be shown with the variant's operations in place of those that it lacks."""
    have = [operation.name for operation in implementation.cipher.operations]
    wanted = [x for a in answers for x in (a.operation not in have and a.instead) or [a]]
    return [answer for n, answer in enumerate(wanted) if answer not in wanted[:n]]


def fills_lanes(implementation: Implementation, answer: Answer) -> bool:
    """Say whether an answer is one lane's, and not that of a mode on all of them."""
    arguments = implementation.cipher.operation(answer.operation).arguments
    return bool(implementation.protection) and not any(isinstance(a, Length) for a in arguments)


def run(session: Session, tests: Tests) -> dict[Record, str]:
    """Return a complaint for each record that fails."""
    failures: dict[Record, str] = {}
    calls = list(_calls(session.implementation, tests))
    with progress.tracking(session.implementation.name, calls) as tracked:
        for operation, lanes in tracked:
            for lane, complaint in _check(session, operation, lanes).items():
                failures.setdefault(lanes[lane][0], complaint)
    return {record: failures[record] for record, _ in tests if record in failures}


def _calls(implementation: Implementation, tests: Tests) -> Iterator[tuple[Operation, list[_Lane]]]:
    queues: dict[tuple[str, int], list[_Lane]] = {}
    for record, answers in tests:
        for answer in answers:
            queues.setdefault((answer.operation, answer.times), []).append((record, answer))
    for queue in queues.values():
        operation = operation_for(implementation, queue[0][1])
        for start in range(0, len(queue), operation.lanes):
            yield operation, queue[start : start + operation.lanes]


def _check(session: Session, operation: Operation, lanes: Sequence[_Lane]) -> dict[int, str]:
    """Make one call. The lanes that are left over get random inputs, which the model checks."""
    implementation = session.implementation
    name = f"{implementation.name} {operation.name}"
    inputs = draw_inputs(implementation, operation, session.rng)
    expected = host_call(implementation, operation.model, inputs)
    inputs = _overlay(inputs, [(record, a.inputs) for record, a in lanes], operation.lanes)
    expected = _overlay(expected, [(record, a.outputs) for record, a in lanes], operation.lanes)
    try:
        actual, _ = session.run(operation, inputs)
    except WrongAnswerError as error:
        return dict.fromkeys(range(len(lanes)), str(error))
    except FatalError:
        raise
    except TesseraError as error:
        raise lanes[0][0].error(str(error)) from error
    wrong = wrong_lanes(expected, actual, operation.lanes)
    if wrong and min(wrong) >= len(lanes):
        raise TesseraError(f"{name} is wrong on random inputs: {wrong[min(wrong)]}")
    return {lane: f"{name}: {text}" for lane, text in wrong.items() if lane < len(lanes)}


def _overlay(filler: Values, known: Sequence[tuple[Record, Values]], lanes: int) -> Values:
    """Put the known items in the first lanes of each buffer."""
    sizes = {k: len(v) for k, v in in_lane(filler, 0, lanes).items() if isinstance(v, bytes)}
    values = dict(filler)
    for name, size in sizes.items():
        items = b""
        for record, given in known:
            if len(item := as_item(given.get(name, b""))) != size:
                raise record.error(f"{name} has {len(item)} bytes, but its port takes {size}")
            items += item
        values[name] = items + filler[name][len(items) :]
    return values
