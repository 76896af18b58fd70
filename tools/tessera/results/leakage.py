"""The results of side-channel tests."""

import math
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, SkipValidation, model_validator

from tessera.results.result import Count, Model, Positive, Result
from tessera.support.arrays import Array

Verdict = Literal["clean", "leaks", "inconclusive"]


class Instruction(Model):
    """An instruction of the image. `source` is "file:line", or empty if that is unknown.

    `callers` are the places from which its function was inlined or called, from the inside out.
    """

    pc: str
    text: str
    function: str
    source: str
    callers: list[str] = Field(default_factory=list)


class Leak(Model):
    """One cause of leakage: a signal in a `cycle` of the simulator, or a `sample` of a file.

    The last of `instructions` is the one to blame, and any before it wrote the value that it
    replaced. `source` is its place in the cipher's own files. `advice` gives the rule that it
    broke and the usual remedy, and `any_core` says whether other cores would leak there too.
    `call` is 2 if it shows only when the call is repeated on the same shares. With glitches,
    `signal` is the gate at which the `wires` meet, and `instructions` are those that set them.
    """

    signal: str
    pc: str | None = None
    source: str | None = None
    t: float | None = None
    cycle: int | None = None
    sample: int | None = None
    instructions: list[Instruction] = Field(default_factory=list)
    advice: str | None = None
    any_core: bool | None = None
    call: int = 1
    repeats: int = 1
    signals: list[str] = Field(default_factory=list)
    wires: list[str] = Field(default_factory=list)


class LeakageResult(Result):
    """The verdict of a fixed-against-random t-test at one order, on an operation or a `file`.

    `secrets` counts the fixed values that were tried. At order 2, `pairs` says which bits of two
    cycles were combined, in `pair_traces` traces.
    The model `glitch` includes the test of the gates. Each of its `probes` is `proved`, `leaking`
    or `open`. The open ones showed no leak in `open_traces` traces, of which so many `strayed`
    from the one path through the program that it follows.
    `no_randomness` marks a user's masked code that drew no random bit. `withheld` counts the
    instructions that open public values, which were not tested.
    A file is tested without its `damaged` traces, of which `left_out` numbers the first 100.
    `doubt` says why its measurement cannot be trusted, if so.
    `t` has the largest |t| of each cycle of the window, or for a file the t of each sample.
    Only a new result has it: it is not stored.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True)
    FILE = "leakage.json"
    KEY = ("name", "op", "order", "masks", "config", "window", "power", "model")

    op: str
    order: Positive
    masks: Literal["on", "off"]
    model: str = "words"
    power: str = "toggles"
    window: str
    file: str | None = None
    notes: str | None = None
    cycles: Count | None = None
    samples: Count | None = None
    traces: Count
    fixed: Count | None = None
    damaged: Count | None = None
    left_out: list[int] | None = None
    doubt: str | None = None
    secrets: Count | None = None
    pairs: str | None = None
    pair_traces: Count | None = None
    probes: Count
    proved: Count | None = None
    leaking: Count | None = None
    open: Count | None = None
    open_traces: Count | None = None
    strayed: Count | None = None
    signals: Count | None = None
    tests: Count | None = None
    max_t: Annotated[float, Field(allow_inf_nan=True)] | None
    threshold: float
    confirmed: Count | None = None
    unconfirmed: Count = 0
    control_leaks: bool | None = None
    no_randomness: bool | None = None
    withheld: Count | None = None
    verdict: Verdict
    leaks: list[Leak]
    t: SkipValidation[Array | None] = Field(default=None, exclude=True, repr=False)

    @model_validator(mode="after")
    def _never_falsely_clean(self) -> Self:
        no_t = self.max_t is None or not math.isfinite(self.max_t)
        blind = no_t or self.control_leaks is False or self.masks == "off"
        if self.leaks or self.leaking:
            self.verdict = "leaks"
        elif self.verdict == "clean" and blind:
            self.verdict = "inconclusive"
        return self

    @property
    def key(self) -> tuple[object, ...]:
        """A file's result does not depend on what its notes say."""
        return (self.file, self.order, self.window) if self.file else super().key

    @property
    def coverage(self) -> str:
        """What the test looked at, in words."""
        probes = f"{self.power} of words" if self.model == "words" else "every net"
        window = "the whole call" if self.window == "all" else f"cycles {self.window}"
        cycles = "one cycle at a time"
        if self.pairs:
            cycles = f"one cycle, and two ({self.pairs}, {self.pair_traces:,} traces)"
        if self.model == "glitch":
            cycles += ", with glitches" + (" on one of its paths only" if self.strayed else "")
        if self.withheld:
            window += " but what it makes public"
        return f"{probes}, {window}, {cycles}"

    @property
    def campaign(self) -> tuple[object, ...]:
        """What the orders and models of one experiment have in common."""
        return self.model_copy(update={"order": 0, "model": ""}).key

    @property
    def finding(self) -> bool:
        return self.verdict == "leaks"

    @property
    def size(self) -> tuple[int, ...]:
        return (self.traces + (self.damaged or 0),)

    @property
    def complaint(self) -> str | None:
        name = self.name if self.file else f"{self.name} {self.op}"
        if self.verdict != "inconclusive":
            return f"{name} leaks at order {self.order}" if self.finding else None
        if self.doubt:
            return f"{name} is inconclusive: {self.doubt}"
        if self.file and self.unconfirmed:
            return f"{name} is inconclusive at order {self.order}: add traces"
        if self.file and self.masks == "on":
            return f"{name} is inconclusive: no sample varies between traces"
        if not self.control_leaks:
            return f"{name} is inconclusive: it shows no leak with masks off either"
        return f"{name} is inconclusive at order {self.order}, where it must leak: add traces"


class CurveResult(Result):
    """The largest |t| of one order among some `signals`, for each number of `traces`."""

    FILE = "curve.json"
    KEY = ("name", "op", "order", "config", "window", "power", "signals")

    op: str
    order: Positive
    power: str
    window: str
    signals: str
    traces: list[int]
    max_t: list[float]
    threshold: list[float]

    @property
    def label(self) -> str:
        """What tells it from the other curves of its run."""
        return f"{self.name} {self.op}, {self.power}"


class AttackResult(Result):
    """What a correlation attack on a file gave. A key that holds out is no bad verdict.

    `true_key` is known if the file has it or the `guess` explains its ciphertexts. Every
    byte of it ranks first from `recovered_from` traces on, or that is None. `damaged`,
    `left_out` and `doubt` are as in a `LeakageResult`, and a doubt is a bad verdict.

    The best attack took the array `text` to guess the `round_key` of the first or the last `round`,
    by the `model` of a byte's Hamming weight or distance, or the weight of its T-table entry.
    `guess` is the AES-128 key with that round key. Only the round key's bytes that are
    `standing_out` are more than noise, unless the key is recovered.
    """

    FILE = "cpa.json"
    KEY = ("file",)

    file: str
    traces: Count
    guess: str
    true_key: str | None
    has_ciphertexts: bool
    bytes_ranked_first: Count | None
    recovered_from: Count | None
    text: Literal["textin", "textout"] = "textin"
    round: Literal["first", "last"] = "first"
    model: Literal["weight", "distance", "table"] = "weight"
    round_key: str | None = None
    standing_out: list[int] | None = None
    damaged: Count | None = None
    left_out: list[int] | None = None
    doubt: str | None = None

    @property
    def complaint(self) -> str | None:
        return f"{self.name} is inconclusive: {self.doubt}" if self.doubt else None


class GlitchResult(Result):
    """A case of `make glitch`. A `control` has a flaw, and must leak.

    It is `secure` if all its `probes` are proved, and `clean` if the `open` ones showed no leak.
    """

    FILE = "glitch.json"

    check: Literal["probing", "netlist"]
    order: Count | None = None
    probes: Count | None = None
    proved: Count | None = None
    leaking: Count | None = None
    open: Count | None = None
    traces: Count | None = None
    verdict: Literal["secure", "clean", "leaks", "inconclusive"]
    control: bool
    where: list[str] = Field(default_factory=list)
    max_t: float | None = None
    threshold: float | None = None

    @property
    def finding(self) -> bool:
        """Whether it leaks, though it is no control."""
        return self.verdict == "leaks" and not self.control

    @property
    def size(self) -> tuple[int, ...]:
        return (self.traces or 0,)

    @property
    def complaint(self) -> str | None:
        if self.control and self.verdict != "leaks":
            return f"the control {self.name} is {self.verdict}, but must leak"
        if self.control or self.verdict in ("secure", "clean"):
            return None
        where = f" at {'; '.join(self.where)}" if self.where else ""
        return f"{self.name}: {self.verdict}{where}"
