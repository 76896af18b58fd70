"""One model for each kind of result, and the store that keeps them."""

from tessera.results import cycles, faults, hardware, leakage
from tessera.results.result import Result

__all__ = ["KINDS", "cycles", "faults", "hardware", "leakage"]

# Every kind that is stored, by the name of its file
KINDS = {kind.FILE: kind for kind in Result.__subclasses__() if hasattr(kind, "FILE")}
