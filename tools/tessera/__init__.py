"""What does this protection cost, and does it hold?

Each function does the work of one command, prints nothing, and returns a bad verdict as a value.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tessera.bench.cycles import measure_cycles
    from tessera.bench.known_answers import check_answers
    from tessera.capture.recording import Recording, record_traces
    from tessera.faults.assessment import inject_faults
    from tessera.leakage.assessment import assess_leakage
    from tessera.results.cycles import AnswerResult, CycleResult
    from tessera.results.faults import FaultResult
    from tessera.results.leakage import Leak, LeakageResult
    from tessera.results.result import Result
    from tessera.support.errors import TesseraError

__all__ = [
    "AnswerResult",
    "CycleResult",
    "FaultResult",
    "Leak",
    "LeakageResult",
    "Recording",
    "Result",
    "TesseraError",
    "assess_leakage",
    "check_answers",
    "inject_faults",
    "measure_cycles",
    "record_traces",
]

# Each name is imported when first used, since every cipher.py and worker imports this package.
_HOMES = {
    "bench.cycles": ["measure_cycles"],
    "bench.known_answers": ["check_answers"],
    "capture.recording": ["Recording", "record_traces"],
    "faults.assessment": ["inject_faults"],
    "leakage.assessment": ["assess_leakage"],
    "results.cycles": ["AnswerResult", "CycleResult"],
    "results.faults": ["FaultResult"],
    "results.leakage": ["Leak", "LeakageResult"],
    "results.result": ["Result"],
    "support.errors": ["TesseraError"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home in (home for home, names in _HOMES.items() if name in names):
            return getattr(import_module(f"tessera.{home}"), name)
        raise AttributeError(f"module 'tessera' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
