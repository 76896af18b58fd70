"""The proofs, each with the bugs that it must find."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Bug:
    """A change to one file under rtl/, and the first cycle in which it can show."""

    name: str
    file: str
    old: str
    new: str
    cycle: int = 0


@dataclass(frozen=True)
class Proof:
    """A top module under proofs/. One that states its `cycles` needs no induction."""

    name: str
    top: str
    bugs: Sequence[Bug]
    parameters: Mapping[str, int] = field(default_factory=dict)
    cycles: int | None = None

    @property
    def family(self) -> str:
        """The part of the name before the slash."""
        return self.name.partition("/")[0]


PROOFS = (
    Proof(
        "xmask/linear",
        "xmask",
        [Bug("odd-source", "mask/mask_decoder.sv", "subtract = rs1[0];", "subtract = 0;", 1)],
        {"Part": 0},
    ),
    Proof(
        "xmask/adder",
        "xmask",
        [
            Bug("nor", "mask/mask_adder.sv", "(and_i || step_q[5])", "step_q[5]", 2),
            Bug("lost-share", "mask/mask_adder.sv", "_q <= step_q[6];", "_q <= step_q[5];", 8),
        ],
        {"Part": 1},
    ),
    Proof(
        "xmask/field",
        "xmask",
        [Bug("own-domain", "mask/mask_alu.sv", "blinded[1-d]", "blinded[d]", 2)],
        {"Part": 2},
    ),
    Proof(
        "xmask/lemmas",
        "lemmas",
        [Bug("polynomial", "mask/byte_multiplier.sv", "1b1b1b1b", "1b1d1b1b")],
        cycles=1,
    ),
    Proof(
        "xskiva/32",
        "xskiva",
        [Bug("half-or", "skiva/skiva_alu.sv", "(logic_a | logic_b) &", "logic_a &")],
        {"W": 32},
        cycles=1,
    ),
    Proof(
        "xskiva/64",
        "xskiva",
        [Bug("upper-fields", "skiva/skiva_decoder.sv", "imm[2] && imm[3]", "1'b0")],
        {"W": 64},
        cycles=1,
    ),
    Proof(
        "xskiva/suband",
        "suband",
        [
            Bug("partner", "skiva/fused_and.sv", "blinded[k][Other]", "blinded[k][d^1]", 1),
            Bug("unflagged", "skiva/fused_domain.sv", " || quarters != 0", "", 2),
        ],
        cycles=3,
    ),
    Proof(
        "registers/default",
        "registers",
        [Bug("odd-bank", "core/bank.sv", "[port].execute}", "[port].execute && !Odd}", 5)],
    ),
    Proof(
        "registers/fused-debug",
        "registers",
        [Bug("no-stall", "core/control.sv", "needs_execute && flow_q.late", "1'b0", 4)],
        {"Fused": 1, "Debug": 1},
    ),
)
