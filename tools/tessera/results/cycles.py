"""The results of running firmware: what it costs, and whether its answers are right."""

from tessera.results.result import Count, Model, Result

NO_RANDOMNESS = (
    "drew no random bit. If it needs fresh masks, take them from rand(), randombytes() or rbgsamp"
)


class CycleResult(Result):
    """The cost of one call of an operation, after its output matched the host model.

    `bytes` is what the call processes, and `checked` counts the runs that matched the model.
    `leftovers` names the places in which it left something
    secret, and is None if that was not checked. On a board, `emulated` and `masks_switch` say
    whether it was emulated, and built with `EVAL=1`.
    """

    FILE, WITH_CSV = "bench.json", True
    KEY = ("name", "op", "config", "emulated")

    op: str
    cycles: Count
    instructions: Count
    bytes: Count
    code_bytes: Count
    data_bytes: Count
    stack_bytes: Count
    heap_bytes: Count | None = None
    leftovers: list[str] | None = None
    random_bits: Count
    verified: bool
    checked: Count | None = None
    emulated: bool | None = None
    masks_switch: bool | None = None

    @property
    def complaint(self) -> str | None:
        return None if self.verified else f"the output of {self.name} {self.op} was not verified"


class Cost(Model):
    """The cycles of a function without those that it calls, or of a source line.

    They are its `instructions` and its `stalls`, by cause. `dearest` is the costliest instruction.
    """

    place: str
    cycles: Count
    instructions: Count
    stalls: dict[str, Count]
    dearest: str


class ProfileResult(Result):
    """Where the cycles of one verified call went on hart 0, with the dearest places first."""

    FILE = "profile.json"
    KEY = ("name", "op", "config")

    op: str
    cycles: Count
    instructions: Count
    stalls: dict[str, Count]
    functions: list[Cost]
    lines: list[Cost]


class AnswerResult(Result):
    """How one implementation did on the `records` of a known-answer file. It is not stored.

    `failures` has a message for each record that did not pass, and `unchecked` one for each
    operation that a sliced variant lacks, each kind of record not run, and unknown columns.
    """

    file: str
    records: Count
    passed: Count
    failures: list[str]
    unchecked: list[str]
    emulated: bool | None = None

    @property
    def complaint(self) -> str | None:
        return f"wrong answers for {self.file} from {self.name}" if self.failures else None


class SavingsResult(Result):
    """What compiled C needs in place of one Xskiva instruction."""

    FILE, WITH_CSV = "savings.json", True
    KEY = ("name", "isa")

    isa: str
    instructions: Count
    registers: Count
    instructions_saved: int
    registers_saved: int
    register_ratio: float
