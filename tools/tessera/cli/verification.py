"""The commands that check the RTL itself: its function, and its gadgets' gates."""

from collections.abc import Sequence
from typing import Annotated

from tessera.boards import Board
from tessera.cli import console
from tessera.cli.verdicts import present
from tessera.glitch import assessment, cases
from tessera.lab.glitches import USUAL_TRACES
from tessera.proofs import prover
from tessera.results.hardware import ProofResult
from tessera.results.leakage import GlitchResult
from tessera.support import options as o


def prove(
    only: Annotated[str | None, "Proofs, such as xmask or xskiva/32."] = None,
    build: o.Build = "build",
) -> None:
    """Prove the extensions' instructions and the register file correct."""
    present(
        lambda: prover.prove(Board.chosen(build=build).build, prover.select(only)), _show_proofs
    )


def _show_proofs(results: Sequence[ProofResult]) -> None:
    columns = {"name": "proof", "verdict": "verdict", "expected": "expected", "seconds": "seconds"}
    console.print_results(results, columns | {"reason": ""})
    first = results[0]
    console.out.print(f"\nSee {first.stored_in}. Logs and traces are in {first.folder / 'proofs'}")


def glitch(
    only: Annotated[str | None, "Checks, such as b.add or 'fused-d2*'."] = None,
    traces: Annotated[
        int | None, f"Traces for the probes that stay open; {USUAL_TRACES:,} by default."
    ] = None,
    build: o.Build = "build",
    seed: o.Seed = 0,
) -> None:
    """Check the masked instructions against probes that see glitches and transitions."""
    board, chosen = Board.chosen(build=build, seed=seed), cases.select(only)
    present(lambda: assessment.glitch(board, chosen, traces), _show_glitches)


def _show_glitches(results: Sequence[GlitchResult]) -> None:
    columns = {each: each for each in ("proved", "leaking", "open", "verdict")}
    role = {"": lambda each: "control" if each.control else ""}
    console.print_results(results, {"name": "check"} | columns, role)
    console.out.print(f"\nA control must leak. See {results[0].stored_in}")
