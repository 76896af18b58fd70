"""The results of synthesis and of formal proofs."""

from typing import Annotated, Literal

from pydantic import Field

from tessera.results.result import Amount, Count, Result


class AreaResult(Result):
    """The size of a design in sky130 cells and on an ECP5."""

    FILE = "area.json"

    cells: Count
    area_um2: Annotated[float, Field(ge=1)]
    gate_equivalents: Count | None = None
    luts: Count
    flip_flops: Count
    ram_blocks: Count | None = None
    limit_um2: Amount | None = None

    @property
    def complaint(self) -> str | None:
        if self.limit_um2 is None or self.area_um2 <= self.limit_um2:
            return None
        return f"{self.name} takes {self.area_um2:,.0f} µm²; its limit is {self.limit_um2:,.0f}"


class FitResult(Result):
    """What the SoC alone, or a board's design, takes of an FPGA, and how fast it may run."""

    FILE = "fit.json"
    KEY = ("name", "part", "stage", "config", "flags")

    part: str = "ECP5-85F"
    stage: str = "routed"
    luts: Count
    flip_flops: Count
    ram_blocks: Count | Amount
    dsps: Count | None = None
    fmax_mhz: Amount | None
    shortfall: str | None = None

    @property
    def complaint(self) -> str | None:
        """Why the verdict is bad, if it is: the design is too large or too slow."""
        return self.shortfall


class DatapathResult(Result):
    """The speed and size of a datapath for Pi-Cipher's star. `target` is in bits per clock."""

    FILE = "arx.json"

    bits: Count | None = None
    cycles: Count
    bits_per_clock: Amount
    target: Amount = 0
    back_to_back_cycles: Count | Amount | None = None
    back_to_back_bits_per_clock: Amount | None = None
    verified: bool
    luts: Count
    flip_flops: Count | None = None
    ram_blocks: Count
    fmax_mhz: Amount
    mbit_per_s: Amount
    mbit_per_s_per_lut: Amount | None = None

    @property
    def complaint(self) -> str | None:
        if self.bits_per_clock >= self.target:
            return None
        rate = f"{self.bits_per_clock:.2f} bits per clock"
        return f"{self.name} gives {rate}; its target is {self.target:g}"


class ProofResult(Result):
    """A formal proof. One with a `planted` bug is a control, and must fail."""

    FILE = "prove.json"

    family: str
    verdict: Literal["proved", "failed"]
    planted: bool
    seconds: Amount = 0
    reason: str = ""

    @property
    def expected(self) -> str:
        """The verdict that it must have."""
        return "failed" if self.planted else "proved"

    @property
    def complaint(self) -> str | None:
        return None if self.verdict == self.expected else f"not as expected: {self.name}"
