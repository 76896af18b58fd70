"""A function for each marked table of the manual, which yields its rows."""

from functools import partial

from tessera.evaluation.manual import Renderer
from tessera.evaluation.tables import attacks, cores, cycles, hardware

RENDERERS: dict[str, Renderer] = {
    "headline": cycles.headline,
    "ciphers": cycles.ciphers,
    "modes": cycles.modes,
    "gadgets": cycles.gadgets,
    "sliced": cycles.sliced,
    "bignum-cycles": partial(cycles.bignum, field="cycles"),
    "bignum-instructions": partial(cycles.bignum, field="instructions"),
    "simd-chacha20": cycles.simd_chacha20,
    "simd-aes": cycles.simd_aes,
    "arx-ciphers": cycles.arx_ciphers,
    "transpose-square": cycles.transpose_square,
    "transpose-word": cycles.transpose_word,
    "transpose-layout": cycles.transpose_layout,
    "savings": cycles.savings,
    "leakage": attacks.leakage,
    "glitches": attacks.glitches,
    "long-leakage": attacks.long_leakage,
    "library": attacks.library,
    "cores": cores.compared,
    "forgeries": attacks.forgeries,
    "faults": attacks.faults,
    "lockstep": attacks.lockstep,
    "coverage": attacks.coverage,
    "cpa": attacks.cpa,
    "redundancy": attacks.redundancy,
    "area": hardware.area,
    "fit": hardware.fit,
    "boards": hardware.boards,
    "arx-comparison": hardware.arx_comparison,
    "arx-slides": hardware.arx_slides,
}
