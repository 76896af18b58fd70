"""Formal proofs of the RTL, with SymbiYosys. The harnesses are in proofs/."""
