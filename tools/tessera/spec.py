"""What a cipher's `cipher.py` tells the tools: its operations, their arguments and their model.

Unless its sharing says otherwise, a buffer is its shares one after the other, each as long as the
plain value. docs/guide/ciphers.md describes the folder format.
"""

import builtins
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, Literal

from tessera.compiler.protection import Protection
from tessera.elf import RAM_BYTES
from tessera.formats.answers import Record as Record
from tessera.sharings import NAMED, Scheme
from tessera.sharings import Custom as Custom
from tessera.sharings import Interleaved as Interleaved
from tessera.sharings import Modular as Modular
from tessera.sharings import Rotated as Rotated
from tessera.support.errors import TesseraError

# Buffers are bytes and words are integers. "result" is what the function returns.
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Slices:
    """Slice words. The buffer's value is an item for each lane, one after the other.

    Word b holds bit b of every item. With `bits`, only that many low bits of an item have a word.
    """

    protection: Protection
    bits: int | None = None

    def words(self, size: int) -> int:
        """Count the slice words of a value of `size` bytes."""
        item, rest = divmod(size, self.protection.lanes)
        if rest or not 0 < (self.bits or 1) <= 8 * item:
            raise TesseraError(
                f"{size} bytes are not an item for each of {self.protection.lanes} lanes"
            )
        return self.bits or 8 * item


# Arithmetic shares are little-endian words that mean x0 - x1; "none" is one plain copy.
Sharing = Literal["boolean", "arithmetic", "none"] | Slices | Scheme


def _check_buffer(name: str, size: int, sharing: Sharing = "none") -> None:
    if not isinstance(sharing, Slices | Scheme) and sharing not in tuple(NAMED):
        raise TesseraError(
            f'{name} has the unknown sharing {sharing!r}; choose from: "boolean", "arithmetic", '
            '"none", Interleaved(word=), Modular(modulus, word=), Rotated(by), '
            "Custom(share, open), Slices(protection)"
        )
    if not isinstance(size, Integral) or not 0 <= size <= RAM_BYTES:
        raise TesseraError(f"the size of {name} must be from 0 to {RAM_BYTES:,} bytes, not {size}")
    scheme = NAMED[sharing] if isinstance(sharing, str) else sharing
    if isinstance(scheme, Scheme) and size % scheme.unit:
        raise TesseraError(f"the {size:,} bytes of {name} are not whole words of {scheme.unit}")


@dataclass(frozen=True)
class Input:
    """A buffer that the function reads. A leakage test varies the secret ones.

    One with a `Length` argument may have any size and alignment, and `size` is what benchmarks use.
    """

    name: str
    size: int
    sharing: Sharing = "boolean"
    secret: bool = True

    def __post_init__(self) -> None:
        _check_buffer(self.name, self.size, self.sharing)


@dataclass(frozen=True)
class Output:
    """A buffer that the function fills: `size` bytes, plus the length of the input `like`.

    If `like` names a `Word`, that is the length.
    """

    name: str
    size: int = 0
    sharing: Sharing = "boolean"
    like: str | None = None

    def __post_init__(self) -> None:
        _check_buffer(self.name, self.size, self.sharing)


@dataclass(frozen=True)
class InOut(Input):
    """An input that the function replaces with an output of the same name.

    That has the sharing `becomes`, if the function converts it.
    """

    becomes: Sharing | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_buffer(self.name, self.size, self.output.sharing)

    @property
    def output(self) -> Output:
        """What the buffer holds afterwards."""
        return Output(self.name, self.size, self.becomes or self.sharing)


@dataclass(frozen=True)
class State:
    """`size` bytes that one call fills for the next, such as a key schedule."""

    name: str
    size: int

    def __post_init__(self) -> None:
        _check_buffer(self.name, self.size)


@dataclass(frozen=True)
class Length:
    """The length of an input, less `minus`, passed by value in 32 or 64 `bits`."""

    of: str
    minus: int = 0
    bits: Literal[32, 64] = 32


@dataclass(frozen=True)
class Word:
    """A public number of 32 or 64 `bits`, passed by value."""

    name: str
    default: int = 0
    bits: Literal[32, 64] = 32


@dataclass(frozen=True)
class Constant:
    """A number of 32 or 64 `bits` that the model need not know, such as a stride."""

    value: int
    bits: Literal[32, 64] = 32


@dataclass(frozen=True)
class Address:
    """The address of a function."""

    function: str


Buffer = Input | Output | State
Argument = Buffer | Length | Word | Constant | Address
# So many words of arguments are in registers, and as many more may be on the stack.
REGISTER_WORDS = 8
MAX_CALLS = 6


def argument_words(arguments: Sequence[Argument], values: Iterable[int]) -> list[int]:
    """Lay out the values of arguments as the calling convention does."""
    words: list[int] = []
    for argument, value in zip(arguments, values, strict=True):
        bits = getattr(argument, "bits", 32)
        if bits not in (32, 64) or not -(2 ** (bits - 1)) <= value < 2**bits:
            raise TesseraError(f"{argument}: {value} is not a number of 32 or 64 bits, as declared")
        if bits == 64 and len(words) > REGISTER_WORDS and len(words) % 2:
            words.append(0)
        words += [value >> shift & 0xFFFFFFFF for shift in range(0, bits, 32)]
    return words


@dataclass(frozen=True)
class Call:
    """A C function and its arguments, in order."""

    function: str
    arguments: Sequence[Argument]

    def __post_init__(self) -> None:
        for each in self.arguments:
            if not isinstance(each, Argument):
                raise TesseraError(
                    f"{self.function} has the argument {each!r}; choose from: "
                    "Input, Output, InOut, State, Length, Word, Constant"
                )
        if self.words > 2 * REGISTER_WORDS:
            raise TesseraError(f"{self.function} has more than {2 * REGISTER_WORDS} argument words")

    @property
    def words(self) -> int:
        """The words that its arguments take."""
        return len(argument_words(self.arguments, [0] * len(self.arguments)))


@dataclass(frozen=True)
class Operation:
    """One measured call, with the calls that set it up and those that show its state was right.

    `model` takes the inputs and words by name and returns every output by name. `bytes` is what one
    call processes. `prepare` turns random inputs into meaningful ones, such as a valid tag. One
    that `handles_plain` values must leak, so a leakage campaign takes it only when asked by name.
    `overhead` is the call without the code of interest; benchmarks subtract its cost. With
    several `lanes`, each buffer is an item for every lane, one after the other. A `cycle_limit`
    above the board's replaces it for the whole implementation. Benchmarks run a `long` one twice.
    `opens` takes the inputs too, and returns the bytes that `b_publish` may make public.
    """

    name: str
    call: Call
    model: Callable[..., Values]
    bytes: int
    before: Sequence[Call] = ()
    after: Sequence[Call] = ()
    prepare: Callable[..., Values] | None = None
    handles_plain: bool = False
    overhead: Call | None = None
    lanes: int = 1
    cycle_limit: int = 0
    long: bool = False
    opens: Callable[..., builtins.bytes] | None = None

    def __post_init__(self) -> None:
        if sum(1 + (call.words > REGISTER_WORDS) for call in self.calls) > MAX_CALLS:
            raise TesseraError(
                f"operation {self.name} has more than {MAX_CALLS} calls, "
                f"where one with over {REGISTER_WORDS} argument words counts twice"
            )
        if not self.outputs:
            raise TesseraError(f"operation {self.name} has no output to verify")
        if self.overhead and list(self.overhead.arguments) != list(self.call.arguments):
            raise TesseraError(f"the overhead of {self.name} must take the arguments of its call")
        names = [a.name for a in self.arguments if not isinstance(a, Length | Constant | Address)]
        if len(names) != len(set(names)):
            raise TesseraError(f"operation {self.name} gives one name to different arguments")
        inputs = {None, *(each.name for each in self.inputs)}
        lengths = [each.of for each in self.arguments if isinstance(each, Length)]
        words = {each.name for each in self.arguments if isinstance(each, Word)}
        for name in {*lengths, *({each.like for each in self.outputs} - words)} - inputs:
            raise TesseraError(f"operation {self.name} has no input {name} to take a length from")

    @cached_property
    def calls(self) -> list[Call]:
        """All the calls, in the order in which they run."""
        return [*self.before, self.call, *self.after]

    @cached_property
    def arguments(self) -> list[Argument]:
        """The arguments of all the calls, each once."""
        return list(dict.fromkeys(argument for call in self.calls for argument in call.arguments))

    @cached_property
    def inputs(self) -> list[Input]:
        """The buffers that the host fills."""
        return [argument for argument in self.arguments if isinstance(argument, Input)]

    @cached_property
    def outputs(self) -> list[Output]:
        """The buffers that the host checks."""
        returned = (each.output if isinstance(each, InOut) else each for each in self.arguments)
        return [argument for argument in returned if isinstance(argument, Output)]

    @property
    def repeatable(self) -> bool:
        """Whether its call leaves inputs on which it can run again."""
        replaced = [each for each in self.call.arguments if isinstance(each, InOut)]
        converts = any(each.output.sharing != each.sharing for each in replaced)
        return not (converts or (replaced and self.prepare))

    @property
    def sliced(self) -> bool:
        """Whether it works on slice words."""
        return bool(self._layouts)

    @property
    def fused(self) -> bool:
        """Whether it works on slice words with the fused AND."""
        return any(each.protection.fused for each in self._layouts)

    @property
    def _layouts(self) -> list[Slices]:
        buffers: list[Input | Output] = [*self.inputs, *self.outputs]
        return [each.sharing for each in buffers if isinstance(each.sharing, Slices)]


@dataclass(frozen=True)
class Answer:
    """One run of an operation that a known-answer record asks for.

    `instead` shows the same with other operations, for a sliced variant that lacks this one. A
    block function may be run an even number of `times`, each on the last result.
    """

    operation: str
    inputs: Values
    outputs: Values
    instead: Sequence["Answer"] = ()
    times: int = 1


Tests = list[tuple[Record, list[Answer]]]


@dataclass(frozen=True)
class Cipher:
    """The value of `CIPHER` in a `cipher.py`, or what that returns for the name of a variant.

    A plain `make bench` runs the headline ones.
    """

    operations: Sequence[Operation]
    known_answers: Callable[[Record], Iterable[Answer]] | None = None
    headline: bool = True

    def operation(self, name: str) -> Operation:
        """Find an operation by name."""
        for operation in self.operations:
            if operation.name == name:
                return operation
        names = ", ".join(operation.name for operation in self.operations)
        raise TesseraError(f"there is no operation {name!r}; choose from: {names}")
