"""The long leakage and fault campaigns: the steps of `make campaigns`."""

from tessera.evaluation.step import Control, Size, Step

SLICED_CIPHERS = ("aes", "ascon", "gift")
_CIPHERS = ("aes", "sm4", "speck", "sparx", "chacha20", "ascon", "gift")
_VARIANTS = "plain", "isa-masked", "ise-masked", "ise2-masked"
_MAIN = "--op=encrypt,block,permute"
_COVERED = "skip,core,pc,data,bits2,byte,halfword,word,stuck0,stuck1"
_MILLION = 1_000_000
_DEFAULT = Size("traces", 100_000, exhaustive=True)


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
    name: str, minutes: float, injections: int, what: str, control: Control | None = None
) -> Step:
    return Step(name, minutes, f"faults --only={what}", Size("injections", injections), control)


def _every_skip(group: str, minutes: float, variant: str) -> list[Step]:
    size = Size("injections", 40_000, exhaustive=True)
    return [
        Step(f"{group}/all-{cipher}-{variant}", minutes, f"faults --only={cipher}/{variant}", size)
        for cipher in SLICED_CIPHERS
    ]


def _long(kind: str) -> Step:
    ciphers = each(f"{kind}-masked", ciphers=_CIPHERS)
    return leakage(f"{kind}/long", 12, 10 * _MILLION, f"{ciphers} {_MAIN} --model=gates")


def _bitsliced(kind: str) -> list[Step]:
    first = "--op=encrypt,permute --window=:8000"
    return [
        leakage(f"{kind}/d2", 4, None, f"{each(f'{kind}-d2r1t1')} --op=encrypt,permute"),
        leakage(f"{kind}/redundant", 2, 100_000, f"{each(f'{kind}-d2r2t2')} {first}"),
        leakage(f"{kind}/d4", 3, 10_000, f"{each(f'{kind}-d4r1t1')} {first} --order=3"),
    ]


def _data(group: str, variant: str) -> list[Step]:
    return [
        _faults(f"{group}/data-r2", 4, 100_000, f"aes/{variant}r2t1 --model=data"),
        _faults(f"{group}/data-r4", 4, 100_000, f"aes/{variant}r4t1 --model=data"),
        _faults(f"{group}/bits2", 0.5, 5_000, f"aes/{variant}r2t1 --model=bits2", Control(1)),
    ]


def _coverage(name: str, variant: str) -> Step:
    return _faults(name, 3, 100, f"aes/{variant}* --model={_COVERED}", Control(100, "*r1t1"))


def _forgeries(variant: str) -> list[Step]:
    skips, flips = Size("injections", 10_000, exhaustive=True), Size("injections", 200_000)
    return [
        Step(
            f"forgeries/{name}-{variant}-{model}",
            5,
            f"faults --only={each(variant, ciphers=ciphers)} --op={op} --model={model}",
            size,
        )
        for name, ciphers, op in (
            ("open", ("ascon", "gift"), "open*-forged"),
            ("cmac", ("aes", "speck"), "cmac-forged"),
        )
        for model, size in (("skip", skips), ("register", flips))
    ]


_DUAL = each("ise-masked-lockstep2", ciphers=("aes", "ascon"))
_BOTH = "--model=core,pc"

STEPS = (
    leakage("aes/all", 1, None, "aes/ise-masked"),
    leakage("xmask/all", 1, None, "xmask,xmask2"),
    leakage("gadgets/all", 1, None, "gadgets/isa-masked"),
    *(leakage(f"ise/all-{name}", 1, None, f"{name}/ise-masked") for name in _CIPHERS[1:]),
    _long("ise"),
    *(leakage(f"ise2/all-{name}", 1, None, f"{name}/ise2-masked") for name in _CIPHERS),
    _long("ise2"),
    *(leakage(f"isa/all-{name}", 3, None, f"{name}/isa-masked") for name in _CIPHERS),
    leakage("slices/d2", 0.5, _MILLION, "slices/d2r1 --op=and,refresh"),
    leakage("slices/d2-nina", 0.5, _MILLION, "slices/d2r2* --op=nina"),
    leakage("slices/d4", 0.5, _MILLION, "slices/d4r1 --op=and,refresh --order=3"),
    leakage("slices/d4-nina", 0.5, _MILLION, "slices/d4r2* --op=nina --order=3"),
    leakage("slices/order2", 0.5, _MILLION, "slices/d2r1 --op=and --order=2", Control(2)),
    leakage("slices/order4", 0.5, _MILLION, "slices/d4r1 --op=and --order=4", Control(4)),
    *_bitsliced("sliced"),
    leakage("suband/d2", 0.5, _MILLION, "slices/fused-d2r1 --op=and"),
    leakage("suband/d2-chain", 0.5, _MILLION, "slices/fused-d2* --op=chain"),
    leakage("suband/d4", 0.5, _MILLION, "slices/fused-d4r1 --op=and --order=3"),
    leakage("suband/d4-chain", 0.5, _MILLION, "slices/fused-d4* --op=chain --order=3"),
    leakage("suband/order2", 0.3, 30_000, "slices/fused-d2r[14] --op=and --order=2", Control(4)),
    leakage("suband/order4", 0.7, 100_000, "slices/fused-d4r[12] --op=and --order=4", Control(8)),
    *_bitsliced("fused"),
    *_every_skip("fused-faults", 4, "fused-d2r1t2"),
    *_every_skip("fused-faults", 4, "fused-d2r2t2"),
    _faults("fused-faults/unprotected", 0.3, 500, "aes/fused-d2r1t1", Control(1)),
    *_data("fused-faults", "fused-d2"),
    _coverage("fused-faults/coverage", "fused-d2"),
    *_every_skip("skips", 4, "sliced-d1r1t2"),
    *_every_skip("skips", 10, "sliced-d2r2t2"),
    _faults("skips/unprotected", 1, 500, each("sliced-d1r1t1"), Control(3)),
    *_data("data", "sliced-d1"),
    _faults("lockstep/plain", 0.5, 10_000, f"aes/plain {_BOTH}", Control(2)),
    _faults("lockstep/quad", 1, 10_000, f"aes/lockstep4 {_BOTH}"),
    _faults("lockstep/dual", 1, 10_000, f"aes/ise-masked-lockstep2 {_BOTH}"),
    leakage("lockstep/leakage", 3, None, _DUAL),
    _coverage("coverage/all", "sliced-d1"),
    *(step for variant in _VARIANTS for step in _forgeries(variant)),
)
