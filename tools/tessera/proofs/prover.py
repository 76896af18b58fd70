"""Proves the RTL's instructions and registers, and checks that each proof finds a planted bug."""

import resource
from collections.abc import Sequence
from pathlib import Path

from tessera.proofs import sby
from tessera.proofs.claims import PROOFS, Bug, Proof
from tessera.results.hardware import ProofResult
from tessera.results.identity import identify
from tessera.results.result import origin
from tessera.results.store import Store
from tessera.support import patterns, progress
from tessera.support.errors import TesseraError
from tessera.toolchain import yosys

_REASONS = {"PASS": "", "FAIL": "breaks", "UNKNOWN": "induction breaks", "TIMEOUT": "timed out"}


def select(only: str | None) -> list[Proof]:
    """Choose proofs by names, families or globs, separated by commas."""
    names = [name for proof in PROOFS for name in (proof.family, proof.name)]
    chosen = patterns.choose("proof", only or "*", names)
    return [proof for proof in PROOFS if proof.name in chosen or proof.family in chosen]


def prove(build: Path, proofs: Sequence[Proof]) -> list[ProofResult]:
    """Run and store the proofs, and the search for each of their planted bugs."""
    store = Store(ProofResult, build)
    runs = [(proof, bug) for proof in proofs for bug in (None, *proof.bugs)]
    return [store.add([attempt(proof, bug, build / "proofs")])[0] for proof, bug in runs]


def attempt(
    proof: Proof, bug: Bug | None, root: Path, timeout: int = sby.TIMEOUT_SECONDS
) -> ProofResult:
    """Run one proof. With a bug, only a trace that shows it counts as a failure."""
    tools = yosys.versions(yosys.YOSYS, sby.SOLVER)
    identity = identify(tools, "rtl", "proofs")
    name = f"{proof.name}+{bug.name}" if bug else proof.name
    before = _processor_seconds()
    with progress.working(f"Proving {name}", slow=True):
        outcome = sby.run(proof, bug, root / name, timeout)
    if bug and outcome.status not in ("PASS", "FAIL"):
        raise TesseraError(
            f"the search for the bug {name} did not finish ({outcome.status}); see {outcome.log}"
        )
    broken = "".join(outcome.broken[:1]) + (", ..." if outcome.broken[1:] else "")
    flags = " ".join(f"{key}={value}" for key, value in proof.parameters.items())
    return ProofResult(
        name=name,
        family=proof.family,
        verdict="proved" if outcome.status == "PASS" else "failed",
        planted=bug is not None,
        seconds=round(_processor_seconds() - before, 1),
        reason=f"{_REASONS[outcome.status]} {broken}".strip(),
        identity=identity,
        **origin(tools, flags, proof.top),
    )


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
