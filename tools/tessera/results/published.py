"""Other people's figures, with their sources. None of them was measured on Tessera.

A table's keys are the names that Tessera's own results have, so `CYCLES.get((name, op))` finds the
figure to put beside one. Each was obtained on its authors' core, by their method.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Source:
    """A paper or a public repository, and what its figures were obtained on."""

    short: str
    title: str
    authors: str
    platform: str


@dataclass(frozen=True)
class Figure:
    """A number as its source gives it. The note says how it differs from ours in kind."""

    value: float
    source: Source
    note: str = ""


MASKING_ISE = Source(
    "Masking ISE",
    "An Instruction Set Extension to Support Software-Based Masking",
    "Gao, Großschädl, Marshall, Page, Pham and Regazzoni",
    "the SCARV core",
)
SKIVA = Source(
    "SKIVA",
    "Custom Instruction Support for Modular Defense against Side-channel and Fault Attacks",
    "Kiaei, Mercadier, Dagand, Heydemann and Schaumont",
    "a LEON3 SPARC core",
)
SKIVA_V = Source(
    "Skiva-V",
    "Architecture Support for Bitslicing",
    "Kiaei, Conroy and Schaumont",
    "a RISC-V core of their own",
)
HYDRA = Source(
    "HYDRA",
    "HYDRA: a multi-core RISC-V with cryptographically useful modes of operation",
    "Marshall, Page, Pham and Whale",
    "PicoRV32 cores, which take several cycles for each instruction",
)
ARX_SLIDES = Source(
    "ARX slides",
    "Hardware Overhead Analysis of Programmability in ARX Crypto Processing",
    "El-Hadedy Aly and Skadron",
    "a Virtex-7",
)
PAPERS = (MASKING_ISE, SKIVA, SKIVA_V, HYDRA, ARX_SLIDES)

Key = tuple[str, str]  # an implementation and an operation
_Rows = Mapping[Key, Sequence[float | None]]  # a cipher and an operation: a value for each variant


def _table(
    source: Source, variants: Sequence[str], rows: _Rows, note: str = ""
) -> dict[Key, Figure]:
    return {
        (f"{cipher}/{variant}", op): Figure(value, source, note)
        for (cipher, op), values in rows.items()
        for variant, value in zip(variants, values, strict=True)
        if value is not None
    }


def _repository(name: str) -> Source:
    return Source(name, name, "its contributors", "an RV32 emulator, with GCC 12.2")


_MASKED = ("plain", "isa-masked", "ise-masked")
_WIDE = ("plain", "wide2", "wide4")
_SIMD = ("plain", "simd2", "simd4")
_TRANSPOSERS = ("plain", "skiva", "tdma")
_SLICED = ("sliced-d1r1t1", "sliced-d2r1t1", "sliced-d4r1t1")

_CIPHERS: _Rows = {
    ("aes", "expand"): (515, 22_509, 1_528),
    ("aes", "encrypt"): (1_016, 64_200, 1_113),
    ("aes", "decrypt"): (1_037, 65_811, 1_690),
    ("sm4", "encrypt"): (2_367, 50_919, 2_825),
    ("speck", "expand"): (265, 6_229, 446),
    ("speck", "encrypt"): (256, 6_489, 453),
    ("speck", "decrypt"): (242, 6_975, 462),
    ("sparx", "expand"): (608, 15_465, 1_178),
    ("sparx", "encrypt"): (875, 13_677, 1_283),
    ("sparx", "decrypt"): (828, 14_502, 1_350),
    ("chacha20", "block"): (1_583, 77_823, 3_882),
}
_GADGETS = {
    "b2a": (None, 249, 6),
    "a2b": (None, 268, 6),
    "mask": (None, 3, 1),
    "a.mask": (None, 3, 1),
    "unmask": (None, 1, 1),
    "a.unmask": (None, 1, 1),
    "remask": (None, 3, 1),
    "a.remask": (None, 3, 1),
    "not": (1, 1, 1),
    "and": (1, 7, 1),
    "ior": (1, 6, 1),
    "xor": (1, 3, 1),
    "sll": (1, 5, 1),
    "srl": (1, 5, 1),
    "ror": (1, 8, 1),
    "add": (1, 225, 6),
    "sub": (1, 244, 6),
    "a.add": (1, 2, 1),
    "a.sub": (1, 2, 1),
    "f.sqr": (284, 229, 1),
    "f.mul": (261, 393, 1),
    "f.aff": (28, 704, 1),
}
_BIGNUM_CYCLES: _Rows = {
    ("bignum", "add"): (2_023, 1_225, 843),
    ("bignum", "mul"): (179_395, 72_490, 32_086),
    ("bignum", "modexp"): (594_838_395, 238_293_765, 106_391_562),
}
_BIGNUM_INSTRUCTIONS: _Rows = {
    ("bignum", "add"): (431, 228, 124),
    ("bignum", "mul"): (15_822, 4_083, 1_091),
    ("bignum", "modexp"): (57_395_054, 15_019_653, 4_144_180),
}
_STREAM_CYCLES: _Rows = {
    ("chacha20", "stream-64"): (17_603, 11_905, 7_609),
    ("chacha20", "stream-256"): (69_524, 46_435, 29_659),
    ("chacha20", "stream-1024"): (277_208, 184_555, 117_859),
}
_STREAM_INSTRUCTIONS: _Rows = {
    ("chacha20", "stream-64"): (1_765, 1_199, 659),
    ("chacha20", "stream-256"): (6_919, 4_637, 2_537),
    ("chacha20", "stream-1024"): (27_535, 18_389, 10_049),
}

# The cycles of a transposition of K bits of K words, as fitted by Skiva-V's authors.
TRANSPOSE_FITS = {
    "plain": "55.1 K² + 125 K \N{MINUS SIGN} 469",
    "skiva": "1.54 K² \N{MINUS SIGN} 4.3 K + 64.9",
    "tdma": "14 K + 19",
}

# For one call, without the key schedule.
CYCLES = (
    _table(MASKING_ISE, _MASKED, _CIPHERS)
    | _table(MASKING_ISE, _MASKED, {("gadgets", op): row for op, row in _GADGETS.items()})
    | _table(HYDRA, _WIDE, _BIGNUM_CYCLES)
    | _table(HYDRA, _SIMD, _STREAM_CYCLES)
    | _table(SKIVA_V, _TRANSPOSERS, {("transpose", "32x32"): (59_953, 1_504, 467)}, "a fit")
)
INSTRUCTIONS = _table(HYDRA, _WIDE, _BIGNUM_INSTRUCTIONS) | _table(
    HYDRA, _SIMD, _STREAM_INSTRUCTIONS
)
CYCLES_PER_BYTE = (
    _table(SKIVA, _SLICED, {("aes", "encrypt"): (44, 176, 579)})
    | _table(SKIVA_V, _SLICED, {("ascon", "permute"): (159.7, 717.5, 1_988.9)})
    | _table(
        SKIVA_V, _SLICED, {("gift", "encrypt"): (441.9, 1_378.1, 3_435.7)}, "with the key update"
    )
)

# Instructions for one block in the best public RV32 code, whose leakage was not assessed.
PEER_INSTRUCTIONS = {
    ("aes/plain", "encrypt"): Figure(890, _repository("Ko-/riscvcrypto"), "with tables"),
    ("sm4/plain", "encrypt"): Figure(1_231, _repository("riscv/riscv-crypto"), "with Zbb"),
    ("chacha20/plain", "block"): Figure(1_704, _repository("Ko-/riscvcrypto"), "without rotates"),
    ("ascon/plain", "permute"): Figure(904, _repository("ascon/ascon-c")),
    ("gift/plain", "encrypt"): Figure(1_291, _repository("scarv/lwise")),
    ("ascon/isa-masked", "permute"): Figure(3_849, _repository("rweather/ascon-suite"), "2 shares"),
    ("gift/isa-masked", "encrypt"): Figure(
        4_393, _repository("rweather/lwc-finalists"), "2 shares"
    ),
}

# The percentage of instruction skips that gave a wrong AES output unnoticed.
UNDETECTED_SKIPS = {
    "one copy in time": Figure(92.34, SKIVA),
    "two copies in time": Figure(0, SKIVA, "of 21,160 skips"),
    "one core": Figure(62, HYDRA, "of 100 skips"),
    "cores in lockstep": Figure(0, HYDRA, "of 100 skips"),
}

# Skiva-V's count of base instructions in place of one of Xskiva, for each of SAVINGS_ISAS.
SAVINGS_ISAS = ("RV32I", "RV32B", "RV64I", "RV64B")
SAVINGS = {
    "tr2l": (115, 115, 243, 244),
    "invtr2l": (115, 115, 246, 247),
    "subrot 2": (9, 9, 9, 9),
    "redl 2": (4, 3, 4, 3),
    "redl 3": (5, 4, 5, 4),
    "redh 7": (10, 10, 10, 10),
    "ftchk 2": (6, 5, 6, 5),
    "ftchk 4": (16, 16, 18, 18),
    "andc8": (13, 13, 9, 9),
    "xorc16": (3, 3, 4, 4),
}
SAVINGS_MEAN = (22.34, 21.84, 29.98, 29.59)
SAVINGS_REGISTER_RATIO = (1.47, 1.58, 1.65, 1.75)


class Datapath(NamedTuple):
    """A row of ARX_SLIDES."""

    mbit_per_s: int
    slices: int
    mhz: int
    mbit_per_s_per_slice: float

    @property
    def bits_per_clock(self) -> float:
        """Throughput over frequency: the one figure that does not depend on the FPGA."""
        return self.mbit_per_s / self.mhz


ARX = {
    "element-16": Datapath(1200, 227, 250, 5.4),
    "single-16": Datapath(3570, 132, 371, 27.7),
    "double-16": Datapath(3680, 154, 324, 24.5),
    "quad-16": Datapath(4340, 266, 347, 16.7),
    "element-64": Datapath(1170, 227, 250, 5.3),
    "single-64": Datapath(3090, 445, 254, 7.1),
    "double-64": Datapath(3680, 447, 243, 8.4),
    "quad-64": Datapath(4220, 634, 245, 6.8),
}


class Area(NamedTuple):
    """A paper's nearest counterpart of a design of `make area`."""

    source: Source
    method: str
    sizes: Mapping[str, int]  # by unit

    @property
    def text(self) -> str:
        """Such as "88,356 µm², 5,006 cells"."""
        return ", ".join(f"{size:,} {unit}" for unit, size in self.sizes.items())


def _skiva_v(area_um2: int, cells: int) -> Area:
    method = "sky130 too, but an RV32I core without a multiplier, and their own flow"
    return Area(SKIVA_V, method, {"µm²": area_um2, "cells": cells})


def _scarv(gates: int, luts: int, flip_flops: int) -> Area:
    method = "Design Compiler and Nangate45 at 250 MHz; a Kintex-7; LFSRs for randomness"
    return Area(MASKING_ISE, method, {"GE": gates, "LUT6": luts, "flip-flops": flip_flops})


AREA = {
    "core": (_skiva_v(88_356, 5_006), _scarv(35_887, 4_229, 2_141)),
    "core+xskiva": (_skiva_v(97_381, 5_643),),
    "core+xmask-cba": (_scarv(46_152, 6_602, 2_606),),
    "core+xmask": (_scarv(52_016, 7_676, 2_670),),
    "tdma": (_skiva_v(161_524, 9_017),),
    "core+xskiva+tdma": (_skiva_v(270_152, 14_204),),
    "arx": (Area(ARX_SLIDES, "a Virtex-7", {"slices": ARX["element-64"].slices}),),
    "soc-quad": (
        Area(
            HYDRA,
            "four PicoRV32 cores with no other extension; a Kintex-7",
            {"LUT6": 12_522, "flip-flops": 4_517},
        ),
    ),
}
