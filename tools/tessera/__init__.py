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
    from tessera.support.errors import TesseraError

__all__ = [
    "AnswerResult",
    "CycleResult",
    "FaultResult",
    "Leak",
    "LeakageResult",
    "Recording",
    "TesseraError",
    "assess_leakage",
    "check_answers",
    "inject_faults",
    "measure_cycles",
    "record_traces",
]

# Each name is imported when first used, since every cipher.py and worker imports this package.
_HOMES = {
    "AnswerResult": "results.cycles",
    "CycleResult": "results.cycles",
    "FaultResult": "results.faults",
    "Leak": "results.leakage",
    "LeakageResult": "results.leakage",
    "Recording": "capture.recording",
    "TesseraError": "support.errors",
    "assess_leakage": "leakage.assessment",
    "check_answers": "bench.known_answers",
    "inject_faults": "faults.assessment",
    "measure_cycles": "bench.cycles",
    "record_traces": "capture.recording",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tessera' has no attribute {name!r}")
        return getattr(import_module(f"tessera.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
