"""Runs a known-answer file on the target."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

from tessera.bench import sliced_answers as sliced
from tessera.boards import Board, BoardOptions
from tessera.firmware import catalog
from tessera.firmware.description import describe_failure
from tessera.firmware.implementation import Implementation
from tessera.formats.answers import Record, read_records
from tessera.results.cycles import AnswerResult
from tessera.spec import Tests
from tessera.support import options as o
from tessera.support import progress
from tessera.support.attempts import attempt_all
from tessera.support.errors import LinkError, TesseraError
from tessera.target.session import Session, WrongAnswerError


def check_answers(
    only: o.Only = None,
    *,
    file: Annotated[o.File | None, "A CAVP .rsp, NIST LWC or .csv file."] = None,
    folder: o.With = None,
    **options: Unpack[BoardOptions],
) -> list[AnswerResult]:
    """Run a known-answer file on each chosen implementation, as `make kat` does.

    The whole file is validated before anything runs.
    """
    board = Board.chosen(**options)
    if file is None:
        raise TesseraError("name the known-answer file with FILE= or --file")
    if not only and not folder:
        raise TesseraError("name the file's cipher with ONLY= or --only, such as aes or aes/plain")
    chosen, records = (
        catalog.select(board.build, only, folder, board.config),
        read_records(Path(file)),
    )

    def check(each: Implementation, tests: Tests, unchecked: list[str]) -> Iterator[AnswerResult]:
        with Session(board, each) as session:
            failures = (sliced.run if each.protection else _run)(session, tests)
        yield AnswerResult(
            name=each.name,
            file=os.fspath(file),
            records=len(records),
            passed=len(records) - len(failures),
            failures=failures,
            unchecked=unchecked,
            emulated=None if board.simulated else session.emulated,
            **session.origin,
        )

    return attempt_all([(i.name, partial(check, i, *_tests(i, records))) for i in chosen])


def _tests(implementation: Implementation, records: Sequence[Record]) -> tuple[Tests, list[str]]:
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
    return sliced.possible(implementation, tests) if implementation.protection else (tests, [])


def _run(session: Session, tests: Tests) -> list[str]:
    cipher, failures = session.implementation.cipher, []
    with progress.tracking(session.implementation.name, tests) as tracked:
        for record, answers in tracked:
            try:
                for answer in answers:
                    session.check(cipher.operation(answer.operation), answer.inputs, answer.outputs)
            except WrongAnswerError as error:
                failures.append(str(record.error(str(error))))
            except LinkError:
                raise
            except TesseraError as error:
                raise record.error(str(error)) from error
    return failures
