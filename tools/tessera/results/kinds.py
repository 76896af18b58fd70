"""Every kind of result that is stored, by the name of its file."""

from tessera.results import cycles, faults, hardware, leakage
from tessera.results.result import Result

KINDS: dict[str, type[Result]] = {
    kind.FILE: kind
    for kind in (
        *(cycles.CycleResult, cycles.SavingsResult, faults.FaultResult),
        *(leakage.LeakageResult, leakage.CurveResult, leakage.AttackResult, leakage.GlitchResult),
        *(hardware.AreaResult, hardware.FitResult, hardware.DatapathResult, hardware.ProofResult),
    )
}
