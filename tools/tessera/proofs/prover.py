"""Proves the RTL's instructions and registers, and checks that each proof finds a planted bug."""

import resource
from collections.abc import Sequence
from pathlib import Path

from tessera.boards import Board
from tessera.cli import console
from tessera.proofs import sby
from tessera.proofs.claims import PROOFS, Bug, Proof
from tessera.results import store as results
from tessera.results.store import Result, ResultFile
from tessera.support import patterns, progress
from tessera.support.errors import TesseraError
from tessera.toolchain import yosys

_REASONS = {
    "PASS": "",
    "FAIL": "breaks",
    "UNKNOWN": "induction breaks",
    "TIMEOUT": "timed out",
}


def select(only: str | None) -> list[Proof]:
    """Choose proofs by names, families or globs, separated by commas."""
    names = [name for proof in PROOFS for name in (proof.family, proof.name)]
    chosen = patterns.choose("proof", only or "*", names)
    return [proof for proof in PROOFS if proof.name in chosen or proof.family in chosen]


def prove(board: Board, proofs: Sequence[Proof]) -> None:
    """Run, store and print the proofs. Fail unless all hold and all planted bugs are found."""
    store = ResultFile(board.build / "prove.json", ("name",))
    store.read()
    done = []
    for proof in proofs:
        for bug in (None, *proof.bugs):
            done.append(attempt(proof, bug, board.build / "proofs"))
            store.update(done[-1:])
    console.print_table(
        ["proof", "verdict", "expected", "seconds", ""],
        ([r["name"], r["verdict"], _expected(r), r["seconds"], r["reason"]] for r in done),
    )
    console.out.print(f"\nSee {store.path}")
    if wrong := [result["name"] for result in done if result["verdict"] != _expected(result)]:
        raise TesseraError(
            f"not as expected: {', '.join(wrong)}. Logs and traces are in {board.build / 'proofs'}"
        )


def attempt(
    proof: Proof, bug: Bug | None, root: Path, timeout: int = sby.TIMEOUT_SECONDS
) -> Result:
    """Run one proof. With a bug, only a trace that shows it counts as a failure."""
    tools = yosys.versions(yosys.YOSYS, sby.SOLVER)
    name = f"{proof.name}+{bug.name}" if bug else proof.name
    before = _processor_seconds()
    with progress.working(f"Proving {name}", slow=True):
        outcome = sby.run(proof, bug, root / name, timeout)
    if bug and outcome.status not in ("PASS", "FAIL"):
        raise TesseraError(f"the search for the bug {name} did not finish; see {outcome.log}")
    broken = "".join(outcome.broken[:1]) + (", ..." if outcome.broken[1:] else "")
    flags = " ".join(f"{key}={value}" for key, value in proof.parameters.items())
    return {
        "name": name,
        "family": proof.family,
        "verdict": "proved" if outcome.status == "PASS" else "failed",
        "planted": bug is not None,
        "seconds": round(_processor_seconds() - before, 1),
        "reason": f"{_REASONS[outcome.status]} {broken}".strip(),
    } | results.provenance("none", proof.top, tools, flags, 0)


def _expected(result: Result) -> str:
    return "failed" if result["planted"] else "proved"


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
