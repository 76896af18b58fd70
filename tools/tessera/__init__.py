"""What does this protection cost, and does it hold?

Each function does the work of one command, prints nothing, and returns a bad verdict as a value.
"""

from tessera.bench.cycles import measure_cycles
from tessera.bench.known_answers import check_answers
from tessera.bench.profile import profile_cycles
from tessera.capture.recording import Recording, record_traces
from tessera.faults.assessment import inject_faults
from tessera.leakage.assessment import assess_leakage
from tessera.repair.repairing import repair_leaks
from tessera.results.cycles import AnswerResult, CycleResult, ProfileResult
from tessera.results.faults import FaultResult
from tessera.results.leakage import Leak, LeakageResult
from tessera.results.repair import RepairResult
from tessera.results.result import Result
from tessera.support.errors import TesseraError

__all__ = ["assess_leakage", "check_answers", "inject_faults", "measure_cycles", "record_traces"]
__all__ += ["AnswerResult", "CycleResult", "FaultResult", "Leak", "LeakageResult", "Recording"]
__all__ += ["ProfileResult", "RepairResult", "Result", "TesseraError", "profile_cycles"]
__all__ += ["repair_leaks"]
