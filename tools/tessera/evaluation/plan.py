"""Every step of `make evaluate`, and the choice and order of those to run."""

from collections import Counter
from collections.abc import Sequence

from tessera.evaluation import campaigns
from tessera.evaluation.campaigns import IN_SOFTWARE, MAIN, OTHER_CORES, SLICED_CIPHERS, each
from tessera.evaluation.step import Size, Step
from tessera.firmware.catalog import TITLES
from tessera.glitch import assessment
from tessera.lab.glitches import USUAL_TRACES
from tessera.support import patterns
from tessera.synthesis import area

# The other boards differ from the Arty only in their clock and pins, and none has a smaller FPGA.
BOARDS = ("ulx3s", "arty-a7")
CIPHERS = tuple(TITLES)
MASKINGS = ("plain", "isa-masked", "ise-masked", "ise2-masked")

_AREA_MINUTES = {"arx": 0.2, "tdma": 0.5, "core": 1, "core+xskiva": 1}
_OPEN = Size("traces", USUAL_TRACES, parallel=False, fewest=assessment.FEWEST_TRACES)
_REDUNDANT = "slices/d2r2* --op=and"


def _bench(name: str, minutes: float, only: str, then: str | None = None) -> Step:
    return Step(name, minutes, f"bench --only={only}", then=then)


def _variants(kind: str, elsewhere: str) -> list[Step]:
    others = tuple(cipher for cipher in CIPHERS if cipher not in SLICED_CIPHERS)
    two = each(f"{kind}-d2r2t2", f"{kind}-{elsewhere}", ciphers=others)
    return [
        *(_bench(f"variants/{kind}-{name}", 3, f"{name}/{kind}*") for name in SLICED_CIPHERS),
        _bench(f"variants/{kind}-others", 3, two),
    ]


def _cpa(name: str, traces: int, what: str, *, recovers: bool) -> Step:
    record = f"capture --only={what} --window=0:110 --out=traces.npz"
    attack = f"cpa --file=traces.npz --out=verilator/cpa/{name}.rank.png"
    return Step(f"cpa/{name}", 0.2, record, Size("traces", traces), then=attack, recovers=recovers)


def _curve(name: str, signals: str) -> Step:
    arguments = f"curve --only={_REDUNDANT} --signals={signals}"
    return Step(f"redundancy/{name}", 0.5, arguments, Size("traces", 30_000))


STEPS = (
    _bench("bench/ciphers", 0.5, each(*MASKINGS, ciphers=CIPHERS)),
    _bench("bench/gadgets", 0.3, "gadgets,xmask,slices/d*,slices/fused*"),
    _bench("bench/transposition", 0.1, "transpose", "plot-transpose"),
    _bench("bench/multicore", 0.2, "*/lockstep*,*/ise-masked-lockstep2"),
    _bench("bench/bignum", 1.5, "bignum"),
    _bench("bench/simd", 0.4, "chacha20/plain,chacha20/simd*,aes/simd4,aes/sliced-d1r1t1"),
    _bench("bench/arx", 0.2, each("plain", "arx", ciphers=("pi", "speck", "chacha20"))),
    _bench("bench/sliced", 1.5, each("sliced-d?r1t1", "fused-d?r1t1")),
    Step("savings/all", 0.1, "savings", seeded=False),
    _cpa("plain", 1_000, "aes/plain", recovers=True),
    _cpa("noisy", 1_000, "aes/plain --noise=50", recovers=True),
    _cpa("masked", 10_000, "aes/ise-masked", recovers=False),
    _cpa("masks-off", 2_000, "aes/ise-masked --masks=off", recovers=False),
    _curve("registers", "*registers_q*"),
    _curve("all", "*"),
    *_variants("sliced", "d1r1t1"),
    *_variants("fused", "d4r1t1"),
    *(
        _bench(f"cores/{core}-bench", 0.4, f"{IN_SOFTWARE} {MAIN} --core={core}")
        for core in ("tessera", *OTHER_CORES)
    ),
    *campaigns.STEPS,
    *(
        Step(f"area/{name}", _AREA_MINUTES.get(name, 2), f"area --only={name}", seeded=False)
        for name in area.DESIGNS
        if name != "soc-quad"
    ),
    Step("compare-arx/all", 5, "compare-arx"),
    # The ULX3S holds the default SoC to the same clock, on the same FPGA.
    *(Step(f"fit/{config}", 15, f"fit --config={config}") for config in ("arx", "fused")),
    *(Step(f"boards/{n}", 12 if n == "ulx3s" else 2, f"fit --board={n}") for n in BOARDS),
    Step("prove/all", 10, "prove", seeded=False),
    Step("glitch/all", 3, "glitch", _OPEN),
)

# Groups that take long, and that `make evaluate` therefore runs only if they are named
LONG_GROUPS = (
    "aes",
    "bitsliced",
    "cores",
    "coverage",
    "every-skip",
    "fit",
    "forgeries",
    "library",
    "variants",
)
USUAL_STEPS = tuple(step for step in STEPS if step.group not in LONG_GROUPS)


def select(only: str | None, steps: Sequence[Step], factor: float) -> list[Step]:
    """Choose groups, or steps if a glob has a slash, and put the cheap groups first."""
    names: set[str] = set()
    for glob in (only or "").replace(",", " ").split() or ["*"]:
        group, _, rest = glob.partition("/")
        groups = patterns.choose("group", group, (step.group for step in steps))
        inside = (step.name for step in steps if step.group in groups)
        names.update(patterns.choose("step", f"{group}/{rest or '*'}", inside))
    chosen = [step for step in steps if step.name in names]
    seconds: Counter[str] = Counter()
    for step in chosen:
        seconds[step.group] += round(60 * step.cost(factor))
    return sorted(chosen, key=lambda step: (seconds[step.group], step.group))
