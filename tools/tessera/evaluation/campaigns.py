"""The leakage and fault campaigns: the steps of `make campaigns`."""

from tessera.evaluation.step import Control, Size, Step

SLICED_CIPHERS = ("aes", "ascon", "gift")
# Each other core, and the cycles of a call that are tested on it
OTHER_CORES = {"ibex": 3_000, "picorv32": 10_000}
_CIPHERS = ("aes", "sm4", "speck", "sparx", "chacha20", "ascon", "gift")
_MASKINGS = "ise2", "ise", "isa"
MAIN = "--op=encrypt,block,permute"
_REST = "--op=expand,decrypt,seal,open-forged"
_COVERED = "skip,core,pc,data,bits2,byte,halfword,word,stuck0,stuck1"
_MILLION = 1_000_000
_DEFAULT = Size("traces", 100_000, exhaustive=True)
_EVERY = Size("injections", 10_000, exhaustive=True)


def each(*variants: str, ciphers: tuple[str, ...] = SLICED_CIPHERS) -> str:
    """Name some variants of some ciphers, for `--only`."""
    return ",".join(f"{cipher}/{variant}" for variant in variants for cipher in ciphers)


def leakage(
    name: str, minutes: float, traces: int | None, what: str, control: Control | None = None
) -> Step:
    """Return a leakage campaign. `what` is the implementations, and then any options."""
    size = Size("traces", traces) if traces else _DEFAULT
    return Step(name, minutes, f"leakage --only={what}", size, control)


def _faults(
    name: str, minutes: float, injections: int | None, what: str, control: Control | None = None
) -> Step:
    size = Size("injections", injections) if injections else _EVERY
    return Step(name, minutes, f"faults --only={what}", size, control)


def _masked(kind: str, traces: int | None, main: float, rest: float) -> list[Step]:
    ciphers = each(f"{kind}-masked", ciphers=_CIPHERS)
    return [
        leakage(f"{kind}/main", main, traces, f"{ciphers} {MAIN}"),
        leakage(f"library/{kind}-rest", rest, 10_000, f"{ciphers} {_REST}"),
    ]


def _bitsliced(kind: str) -> list[Step]:
    others = each(f"{kind}-d2r1t1", ciphers=SLICED_CIPHERS[1:])
    first, more = "--op=encrypt --window=:8000", f"bitsliced/{kind}"
    return [
        leakage(f"{kind}/d2", 4, 10_000, f"aes/{kind}-d2r1t1 --op=encrypt"),
        leakage(f"{more}-others", 2, 10_000, f"{others} --op=encrypt,permute --model=gates"),
        leakage(f"{more}-redundant", 2, 10_000, f"aes/{kind}-d2r2t2 {first}"),
        leakage(f"{more}-d4", 7, 10_000, f"aes/{kind}-d4r1t1 {first} --order=3"),
    ]


def _data(group: str, variant: str) -> list[Step]:
    return [
        _faults(f"{group}/data", 1, 10_000, f"aes/{variant}r[24]t1 --model=data"),
        _faults(f"{group}/bits2", 0.5, 5_000, f"aes/{variant}r2t1 --model=bits2", Control(1)),
    ]


def _coverage(name: str, variant: str, *layouts: str) -> Step:
    names = ",".join(f"aes/{variant}{layout}" for layout in layouts)
    control = Control(len(layouts) * len(_COVERED.split(",")), "*r1t1")
    return _faults(name, 2 * len(layouts), 200, f"{names} --model={_COVERED}", control)


def _library(kind: str) -> list[Step]:
    """What the modes and the longer keys add. `-check` and `-1024` run the same functions."""
    modes, aeads = "ctr,cmac,cmac-forged", "seal-bytes,open-bytes-forged"
    parts = {
        **{name: (name, modes) for name in ("aes", "sm4", "speck", "sparx")},
        "gift": ("gift", f"{modes},{aeads}"),
        "ascon": ("ascon", aeads),
        "aes-keys": ("aes", "expand???,encrypt???,decrypt???"),
        "aes-192": ("aes", "ctr192,cmac192,cmac192-forged"),
        "aes-256": ("aes", "ctr256,cmac256,cmac256-forged"),
    }
    minutes = 6 if kind == "isa" else 1
    return [
        leakage(f"library/{kind}-{part}", minutes, 4_000, f"{cipher}/{kind}-masked --op={ops}")
        for part, (cipher, ops) in parts.items()
    ]


def _forgeries(variant: str) -> list[Step]:
    return [
        _faults(
            f"forgeries/{name}-{variant}-{model}",
            1.5,
            injections,
            f"{each(variant, ciphers=ciphers)} --op={op} --model={model}",
        )
        for name, ciphers, op in (
            ("open", ("ascon", "gift"), "open*-forged"),
            ("cmac", ("aes", "speck"), "cmac-forged"),
        )
        for model, injections in (("skip", None), ("register", 50_000))
    ]


def _other_core(core: str, cycles: int) -> Step:
    what = f"{IN_SOFTWARE} {MAIN} --core={core} --window=:{cycles}"
    return leakage(f"cores/{core}-leakage", 5, 4_000, what, Control(len(_CIPHERS)))


IN_SOFTWARE = each("isa-masked", ciphers=_CIPHERS)
_DUAL = each("ise-masked-lockstep2", ciphers=("aes", "ascon"))
_BOTH = "--model=core,pc"

STEPS = (
    leakage(
        "aes/long", 8, 10 * _MILLION, "aes/ise-masked,aes/ise2-masked --op=encrypt --model=gates"
    ),
    leakage("xmask/all", 2, None, "xmask,xmask2"),
    leakage("gadgets/all", 1, None, "gadgets/isa-masked"),
    *_masked("ise", None, 4, 2),
    *_masked("ise2", None, 5, 3),
    *_masked("isa", 100_000, 7, 7),
    leakage("slices/d2", 0.5, _MILLION, "slices/d2r1 --op=and,refresh"),
    leakage("slices/d2-nina", 0.5, _MILLION, "slices/d2r2* --op=nina"),
    leakage("slices/d4", 0.5, _MILLION, "slices/d4r1 --op=and,refresh --order=3"),
    leakage("slices/d4-nina", 0.5, _MILLION, "slices/d4r2* --op=nina --order=3"),
    leakage("slices/order2", 0.5, 30_000, "slices/d2r1 --op=and --order=2", Control(3)),
    leakage("slices/order4", 0.5, _MILLION, "slices/d4r1 --op=and --order=4", Control(4)),
    *_bitsliced("sliced"),
    leakage("suband/d2", 0.5, _MILLION, "slices/fused-d2r1 --op=and"),
    leakage("suband/d2-chain", 0.5, _MILLION, "slices/fused-d2* --op=chain"),
    leakage("suband/d4", 0.5, _MILLION, "slices/fused-d4r1 --op=and --order=3"),
    leakage("suband/d4-chain", 3, _MILLION, "slices/fused-d4* --op=chain --order=3"),
    leakage("suband/order2", 0.3, 30_000, "slices/fused-d2r[14] --op=and --order=2", Control(6)),
    leakage("suband/order4", 0.7, 100_000, "slices/fused-d4r[12] --op=and --order=4", Control(8)),
    *_bitsliced("fused"),
    _faults("fused-faults/skips", 2, 2_000, each("fused-d2r2t2")),
    _faults("fused-faults/unprotected", 0.3, 500, "aes/fused-d2r1t1", Control(1)),
    *_data("fused-faults", "fused-d2"),
    _coverage("coverage/fused", "fused-d2", "r1t1", "r2t1", "r2t2"),
    _faults("skips/all", 2.5, None, "aes/sliced-d1r1t2"),
    _faults("skips/others", 1, 2_000, each("sliced-d1r1t2", ciphers=SLICED_CIPHERS[1:])),
    _faults("skips/unprotected", 0.3, 500, "aes/sliced-d1r1t1", Control(1)),
    *_data("data", "sliced-d1"),
    _faults("lockstep/plain", 0.5, 10_000, f"aes/plain {_BOTH}", Control(2)),
    _faults("lockstep/dual", 3, None, f"aes/ise-masked-lockstep2 {_BOTH}"),
    leakage("lockstep/leakage", 1, 100_000, f"{_DUAL} --op=encrypt,permute"),
    _coverage("coverage/sliced", "sliced-d1", "r1t1", "r1t2", "r2t1", "r2t1-direct", "r2t2"),
    *(step for kind in _MASKINGS for step in _library(kind)),
    *(
        leakage(f"library/{kind}", 7, 4_000, f"aes/{kind}-d2r1t1 --op=decrypt,ctr")
        for kind in ("fused", "sliced")
    ),
    *_forgeries("plain"),
    *(step for kind in _MASKINGS for step in _forgeries(f"{kind}-masked")),
    *(_other_core(core, cycles) for core, cycles in OTHER_CORES.items()),
    _faults("every-skip/aes", 20, None, "aes/sliced-d2r2t2"),
)
