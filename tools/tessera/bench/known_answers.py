"""Runs a known-answer file on the target."""

from collections.abc import Sequence
from pathlib import Path

from tessera.bench import sliced_answers as sliced
from tessera.boards import Board
from tessera.cli import console
from tessera.firmware.description import describe_failure
from tessera.firmware.implementation import Implementation
from tessera.formats.answers import Record, read_records
from tessera.spec import Tests
from tessera.support import progress
from tessera.support.errors import TesseraError
from tessera.target.session import Session, WrongAnswerError

_FAILURES_SHOWN = 5


def kat(board: Board, implementations: Sequence[Implementation], path: Path) -> None:
    """Check every record on every implementation. The whole file is validated first."""
    records = read_records(path)
    tests = {each: _tests(each, records) for each in implementations}
    failed = []
    for implementation in implementations:
        run = sliced.run if implementation.protection else _run
        with Session(board, implementation) as session:
            failures = run(session, tests[implementation])
        for failure in failures[:_FAILURES_SHOWN]:
            console.out.print(failure)
        passed = len(records) - len(failures)
        where = (
            "" if board.simulated else f" on {'an emulated ' * bool(session.emulated)}{board.name}"
        )
        console.out.print(
            f"{implementation.name}: {passed} of {len(records)} records passed{where}"
        )
        if failures:
            failed.append(implementation.name)
    if failed:
        raise TesseraError(f"wrong answers for {path} from {', '.join(failed)}")


def _tests(implementation: Implementation, records: Sequence[Record]) -> Tests:
    answers = implementation.cipher.known_answers
    if answers is None:
        raise TesseraError(f"{implementation.name} does not read known-answer files")
    try:
        tests = [(record, list(answers(record))) for record in records]
    except TesseraError:
        raise
    except Exception as error:
        raise describe_failure(implementation.folder.parent, error) from error
    for record, found in tests:
        if not found:
            raise record.error(f"{implementation.name} finds nothing to check in this record")
    return sliced.possible(implementation, tests) if implementation.protection else tests


def _run(session: Session, tests: Tests) -> list[str]:
    cipher, failures = session.implementation.cipher, []
    with progress.tracking(session.implementation.name, tests) as tracked:
        for record, answers in tracked:
            try:
                for answer in answers:
                    session.check(cipher.operation(answer.operation), answer.inputs, answer.outputs)
            except WrongAnswerError as error:
                failures.append(str(record.error(str(error))))
            except TesseraError as error:
                raise record.error(str(error)) from error
    return failures
