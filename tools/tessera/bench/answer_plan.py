"""Decides which records of a known-answer file an implementation runs, and names the rest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tessera.bench import sliced_answers
from tessera.firmware.description import describe_failure
from tessera.firmware.implementation import Implementation
from tessera.formats.record import Record, UnsupportedError
from tessera.spec import Answer, Tests
from tessera.support.errors import TesseraError

_NAMED = 5


@dataclass(frozen=True)
class Plan:
    """The `tests` to run, and in words all that they leave `unchecked`."""

    tests: Tests
    unchecked: list[str]


def plan(implementation: Implementation, records: Sequence[Record]) -> Plan:
    """Validate every record. It is an error if none can be run."""
    tests: Tests = []
    # By the words before and after their number
    remarks: dict[tuple[str, str], list[Record]] = defaultdict(list)
    refusals = []
    for record in records:
        try:
            answers, lacking = _answers(implementation, record)
        except UnsupportedError as error:
            refusals.append(error)
            remarks[error.reason, "not run"].append(record)
            continue
        tests.append((record, answers))
        for name in lacking:
            remarks[f"{implementation.name} has no {name}", "checked without it"].append(record)
        for name in record.ignored:
            remarks[f"the field {name} is unknown", "checked without it"].append(record)
    unchecked = [_describe(which, *remark) for remark, which in remarks.items()]
    if not tests:
        nothing = f"{implementation.name} can check none of the {len(records):,} records"
        raise TesseraError("\n".join([nothing, str(refusals[0]), *unchecked[1:]]))
    return Plan(tests, unchecked)


def _answers(implementation: Implementation, record: Record) -> tuple[list[Answer], list[str]]:
    """Return what to run, and the operations that a sliced variant lacks for the rest."""
    read = implementation.cipher.known_answers
    if read is None:
        raise TesseraError(f"{implementation.name} does not read known-answer files")
    if record.obstacle:
        raise record.unsupported(record.obstacle)
    try:
        answers = list(read(record))
    except TesseraError:
        raise
    except Exception as error:
        raise describe_failure(implementation.folder.parent, error) from error
    if not answers:
        raise record.error(f"{implementation.name} finds nothing to check in this record")
    if not implementation.protection:
        return answers, []
    have = [operation.name for operation in implementation.cipher.operations]
    wanted = sliced_answers.possible(implementation, answers)
    lacking = list(dict.fromkeys(each.operation for each in wanted if each.operation not in have))
    if usable := [each for each in wanted if each.operation in have]:
        return usable, lacking
    raise record.unsupported(
        f"this record needs {' or '.join(lacking)}, "
        f"but {implementation.name} has only {', '.join(have)}"
    )


def _describe(records: Sequence[Record], cause: str, effect: str) -> str:
    places = ", ".join(record.label or f"line {record.line}" for record in records[:_NAMED])
    more = f" and {len(records) - _NAMED:,} more" if len(records) > _NAMED else ""
    count = f"{len(records):,} records are" if len(records) > 1 else "1 record is"
    return f"{records[0].path}: {cause}, so {count} {effect} ({places}{more})"
