"""Runs a known-answer file on the target."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

from tessera.bench import sliced_answers as sliced
from tessera.bench.answer_plan import Plan, plan
from tessera.bench.monte_carlo import operation_for
from tessera.boards import Board, BoardOptions
from tessera.firmware import catalog
from tessera.firmware.implementation import Implementation
from tessera.formats.answers import Record, read_records
from tessera.results.cycles import AnswerResult
from tessera.spec import Tests
from tessera.support import options as o
from tessera.support import progress
from tessera.support.attempts import attempt_all
from tessera.support.errors import FatalError, TesseraError
from tessera.target.session import Session, WrongAnswerError


def check_answers(
    only: o.Only = None,
    *,
    file: Annotated[o.File | None, "A CAVP .rsp, NIST LWC, ACVP .json or .csv file."] = None,
    folder: o.With = None,
    **options: Unpack[BoardOptions],
) -> list[AnswerResult]:
    """Run a known-answer file on each chosen implementation, as `make kat` does.

    The whole file is validated before anything runs. Records that cannot be run are named in
    `unchecked`, and count in `records` but neither in `passed` nor in `failures`.
    """
    board = Board.chosen(**options)
    if file is None:
        raise TesseraError("name the known-answer file with FILE= or --file")
    if not only and not folder:
        raise TesseraError("name the file's cipher with ONLY= or --only, such as aes or aes/plain")
    chosen, records = (
        catalog.select(board.build, only, folder, board.suits),
        read_records(Path(file)),
    )

    def check(each: Implementation, planned: Plan) -> Iterator[AnswerResult]:
        times = max(answer.times for _, answers in planned.tests for answer in answers)
        patient = replace(board, cycle_limit=board.cycle_limit * max(times // 10, 1))
        in_lanes = [test for test in planned.tests if sliced.fills_lanes(each, test[1][0])]
        alone = [test for test in planned.tests if not sliced.fills_lanes(each, test[1][0])]
        with Session(patient, each) as session:
            failures = _run(session, alone) | sliced.run(session, in_lanes)
        yield AnswerResult(
            name=each.name,
            file=os.fspath(file),
            records=len(records),
            passed=len(planned.tests) - len(failures),
            failures=_messages(failures),
            unchecked=planned.unchecked,
            emulated=None if board.simulated else session.emulated,
            **session.origin,
        )

    return attempt_all([(i.name, partial(check, i, plan(i, records))) for i in chosen])


def _messages(failures: dict[Record, str]) -> list[str]:
    """Give each piece of advice once, with the first failure that has it."""
    messages, given = [], {""}
    for record, complaint in failures.items():
        advice = "" if record.advice in given else f". {record.advice}"
        given.add(record.advice)
        messages.append(str(record.error(complaint + advice)))
    return messages


def _run(session: Session, tests: Tests) -> dict[Record, str]:
    failures = {}
    with progress.tracking(session.implementation.name, tests) as tracked:
        for record, answers in tracked:
            try:
                for answer in answers:
                    operation = operation_for(session.implementation, answer)
                    session.check(operation, answer.inputs, answer.outputs)
            except WrongAnswerError as error:
                failures[record] = str(error)
            except FatalError:
                raise
            except TesseraError as error:
                raise record.error(str(error)) from error
    return failures
