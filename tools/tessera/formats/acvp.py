"""NIST's ACVP vector sets: JSON with `testGroups`, each with its `tests`.

A test inherits the fields of its group. Its answer is in the same file (internalProjection.json),
or in a second one (prompt.json and expectedResults.json) under the same `tgId` and `tcId`.
"""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tessera.formats.record import MONTE_CARLO_TIMES, Field, Record
from tessera.support.errors import TesseraError
from tessera.support.progress import log
from tessera.support.text import read_text

# `algorithm` and `mode` together
_SUPPORTED: tuple[str, ...] = (
    "ACVP-AES-ECB",
    "ACVP-AES-CTR",
    "CMAC-AES",
    "Ascon-AEAD128",
    "Ascon-Hash256",
)
_SUPPORTED += ("Ascon-XOF128",)
# The mode that each is to a cipher
_MODES = {name.lower(): name.rpartition("-")[2] for name in (*_SUPPORTED, "AES-ECB", "AES-CTR")}
_MODES |= {"cmac-aes": "CMAC", "ascon-aead128": ""}
_OF_THE_SET = ("vsid", "algorithm", "mode")
# What is used up here, or only describes a test
_DESCRIPTIVE = {*_OF_THE_SET, "tgid", "tcid", "testtype", "internaltesttype", "deferred", "reason"}
_DESCRIPTIVE |= {"supportsnoncemasking", "incremental", "overflow", "overflowcounter"}
_DESCRIPTIVE |= {"incrementalcounter", "resultsarray"}
_HALVES = ("prompt", "expectedresults")

_Object = dict[str, tuple[str, Any]]  # by lower-case name, the name as written and the value


@dataclass(eq=False)
class _Test(Record):
    """A Monte Carlo test has the fields of its `steps`."""

    steps: list[dict[str, Field]] = field(default_factory=list)


def records(path: Path) -> list[Record]:
    """Read a file and any other half beside it, or two files with a comma between their names."""
    named = [path] if path.exists() else [Path(name.strip()) for name in str(path).split(",")]
    if len(named) > 2:
        raise TesseraError(f"{path}: name at most two files, the prompt and its expected results")
    halves = [_tests(each) for each in named]
    if len(halves) == 1 and halves[0] and not any(map(_stands_alone, halves[0])):
        halves.append(_tests(_other_half(named[0])))
    halves.sort(key=lambda tests: not any(map(_asks, tests)))
    tests = _joined(*halves) if halves[1:] else halves[0]
    return [step for test in tests for step in _steps(test, _finished(test))]


def _tests(path: Path) -> list[_Test]:
    content = _load(path)
    objects = content if isinstance(content, list) else [content]
    sets = [each for each in objects if isinstance(each, dict) and "testgroups" in each]
    if not sets:
        raise TesseraError(f"{path} is not an ACVP vector set: it has no testGroups")
    tests: list[_Test] = []
    for vectors in sets:
        about = {name: vectors[name] for name in _OF_THE_SET if name in vectors}
        for group in _children(path, vectors, "testGroups"):
            shared = about | {name: each for name, each in group.items() if name != "tests"}
            for test in _children(path, group, "tests"):
                record = _Test(path, 0, _fields(shared | test), loose=True)
                if "resultsarray" in test:
                    record.steps = list(map(_fields, _children(path, test, "resultsArray")))
                record.label = f"tcId {record.text('tcid') or len(tests) + 1}"
                if len(sets) > 1:
                    record.label = f"vsId {record.text('vsid')} {record.label}"
                tests.append(record)
    return tests


def _load(path: Path) -> Any:
    def by_name(pairs: list[tuple[str, Any]]) -> _Object:
        found: _Object = {}
        for name, value in pairs:
            if name.lower() in found:
                raise TesseraError(f"{path}: an object has a second {name[:40]}")
            found[name.lower()] = name, value
        return found

    try:
        return json.loads(read_text(path), object_pairs_hook=by_name, parse_int=str)
    except json.JSONDecodeError as error:
        problem = f"it is not JSON at column {error.colno}: {error.msg}"
        raise TesseraError(f"{path}:{error.lineno}: {problem}") from error
    except RecursionError as error:
        raise TesseraError(f"{path} is not an ACVP vector set: it is nested too deeply") from error


def _children(path: Path, parent: _Object, name: str) -> list[_Object]:
    _, children = parent.get(name.lower(), (name, None))
    if not isinstance(children, list) or not all(isinstance(each, dict) for each in children):
        raise TesseraError(f"{path}: {name} is missing, or is not a list of objects")
    return children


def _fields(values: _Object) -> dict[str, Field]:
    return {
        lower: Field(name, "[...]" if isinstance(value, list | dict) else str(value).strip())
        for lower, (name, value) in values.items()
        if value is not None
    }


def _algorithm(test: Record) -> str:
    return "-".join(test.fields[name].text for name in ("algorithm", "mode") if test.text(name))


def _asks(test: Record) -> bool:
    return bool({"key", "msg"} & set(test.fields))


def _stands_alone(test: Record) -> bool:
    """Say whether it has question and answer, or could not be run with both either."""
    if _algorithm(test).lower() not in ("", *_MODES):
        return True
    answers = {"testpassed", "resultsarray", "md", *["mac"] * (test.text("direction") != "ver")}
    return _asks(test) and bool({"pt", "ct"} <= set(test.fields) or answers & set(test.fields))


def _other_half(path: Path) -> Path:
    """Find expectedResults.json for prompt.json, x-prompt.json for x-expectedResults.json."""
    swap = dict(zip(_HALVES, reversed(_HALVES), strict=True))
    twin = re.sub("|".join(swap), lambda found: swap[found[0]], path.name.lower())
    beside = {each.name.lower(): each for each in path.parent.iterdir() if each.name != path.name}
    for name in (twin, f"{_HALVES[1]}.json"):
        if name in beside:
            log.info(f"{path} is read together with {beside[name]}")
            return beside[name]
    raise TesseraError(
        f"{path} has only questions or only answers. Keep prompt.json and expectedResults.json "
        "in one folder, or name both, as in FILE=prompt.json,expectedResults.json"
    )


def _joined(questions: list[_Test], answers: list[_Test]) -> list[_Test]:
    by_label: dict[tuple[str, str], _Test] = {}
    for answer in answers:
        if by_label.setdefault((answer.text("tgid"), answer.label), answer) is not answer:
            raise answer.error("there is a second answer to this test")
    joined = []
    for question in questions:
        if (found := by_label.get((question.text("tgid"), question.label))) is None:
            raise question.error("the other file has no answer to this test")
        for name, asked in question.fields.items():
            if name in found.fields and found.text(name) != question.text(name):
                raise question.error(f"{found.path} is of other tests: its {asked.name} differs")
        joined.append(replace(question, fields=found.fields | question.fields, steps=found.steps))
    return joined


def _finished(test: Record) -> Record:
    """Leave the fields that a cipher reads, and say if none can run the test."""
    if not (algorithm := _algorithm(test)):
        raise test.error("the vector set names no algorithm")
    obstacle = ""
    mode = _MODES.get(algorithm.lower())
    if mode is None:
        obstacle = f"{algorithm} is not supported, only {', '.join(_SUPPORTED)}"
    elif "false" in (test.text("incremental"), test.text("incrementalcounter")):
        obstacle = "a counter that counts down is not supported"
    elif test.text("testtype") not in ("", "aft", {"ECB": "mct", "CTR": "ctr"}.get(mode)):
        obstacle = f"tests of the type {test.fields['testtype'].text} are not supported"
    elif test.text("supportsnoncemasking") not in ("", "false") or test.text("secondkey"):
        obstacle = "nonce masking is not supported"
    dropped = _DESCRIPTIVE | ({"testpassed"} if test.text("testpassed") == "true" else set())
    fields = {name: each for name, each in test.fields.items() if name not in dropped}
    if mode:
        fields["mode"] = Field("mode", mode)
    return replace(test, fields=fields, obstacle=obstacle)


def _steps(test: _Test, finished: Record) -> list[Record]:
    """Each step of a Monte Carlo test is a record, and the first must be what the test asked."""
    if finished.obstacle or not (test.steps or test.text("testtype") == "mct"):
        return [finished]
    if not test.steps:
        raise test.error("the Monte Carlo test has no resultsArray")
    for name in ("key", "ct" if test.text("direction") == "decrypt" else "pt"):
        first = test.steps[0].get(name)
        if first and test.text(name) not in ("", first.text.lower()):
            raise test.error(f"its resultsArray begins with another {name}")
    return [
        replace(
            finished,
            fields=finished.fields | step,
            label=f"{test.label} step {number}",
            times=MONTE_CARLO_TIMES,
        )
        for number, step in enumerate(test.steps)
    ]
