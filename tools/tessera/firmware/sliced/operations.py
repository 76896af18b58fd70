"""Turns a cipher's operations on one item into operations on an item in every lane."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tessera.compiler.protection import Protection
from tessera.firmware.sliced import glue
from tessera.firmware.sliced.signature import Parameter, Signatures
from tessera.spec import (
    Address,
    Argument,
    Buffer,
    Call,
    Cipher,
    Constant,
    InOut,
    Input,
    Length,
    Operation,
    Output,
    Sharing,
    Slices,
    State,
    Values,
    Word,
)
from tessera.support.errors import TesseraError

_WORD_BYTES = 4
_Bindings = dict[Buffer | Word, list[Parameter]]


def widen(cipher: Cipher, signatures: Signatures, protection: Protection, harts: int = 1) -> Cipher:
    """Describe a sliced variant: the cipher on all lanes, with the known answers of one."""
    chosen = _choose(cipher, signatures, protection)
    return replace(
        cipher, operations=[_on_all_lanes(*each, signatures, protection, harts) for each in chosen]
    )


def operation_names(cipher: Cipher, signatures: Signatures, protection: Protection) -> list[str]:
    """Name the operations of a sliced variant."""
    return [_name(*each) for each in _choose(cipher, signatures, protection)]


def _name(operation: Operation, suffix: str) -> str:
    return operation.name + suffix.replace("_", "-")


def _choose(
    cipher: Cipher, signatures: Signatures, protection: Protection
) -> Iterator[tuple[Operation, str]]:
    """Yield the circuit's operations, and then those on items, with their functions' suffix."""
    present = [op for op in cipher.operations if _functions(op) <= set(signatures)]
    if not present:
        needs = (f"{op.name} needs {', '.join(sorted(_functions(op)))}" for op in cipher.operations)
        raise TesseraError(
            f"the top modules of the circuit are {', '.join(signatures)}, but " + "; ".join(needs)
        )
    yield from ((operation, "") for operation in present)
    for operation in present:
        ports = _bind(operation, signatures).values()
        alike = all(each.array == group[0].array for group in ports for each in group)
        # One that only sets up a state is measured on slice words alone.
        if alike and not operation.after and _functions(operation) <= set(glue.wrapped(signatures)):
            yield operation, glue.SUFFIX
            if protection.shares > 1:
                yield operation, glue.SHARED


def _functions(operation: Operation) -> set[str]:
    return {call.function for call in operation.calls}


def _bind(operation: Operation, signatures: Signatures) -> _Bindings:
    """Find the ports that each argument is passed to."""
    bindings: _Bindings = {}
    for call in operation.calls:
        parameters = signatures[call.function]
        if len(parameters) != len(call.arguments):
            raise TesseraError(
                f"{call.function} has {len(call.arguments)} arguments in cipher.py, but its data "
                f"ports are {', '.join(each.name for each in parameters)}"
            )
        for argument, parameter in zip(call.arguments, parameters, strict=True):
            if isinstance(argument, Length):
                raise TesseraError(f"{call.function} takes a Length, but a port has a fixed size")
            if isinstance(argument, Address | Constant | InOut):
                kind = type(argument).__name__
                raise TesseraError(
                    f"{call.function} takes a {kind}, which a circuit has no port for"
                )
            if not isinstance(argument, State) and isinstance(argument, Output) != parameter.output:
                raise TesseraError(
                    f"port {parameter.name} of {call.function} is an "
                    f"{'output' if parameter.output else 'input'}, unlike {argument.name} in "
                    "cipher.py; ports and arguments must be in the same order"
                )
            bindings.setdefault(argument, []).append(parameter)
    return bindings


@dataclass(frozen=True)
class _Item:
    """One lane's value: `size` bytes to the model, and `stride` bytes in the buffer."""

    size: int
    stride: int
    bits: int
    number: bool

    def read(self, buffer: bytes, lane: int) -> bytes | int:
        stored = buffer[lane * self.stride : (lane + 1) * self.stride]
        value = int.from_bytes(stored, "little") & ((1 << self.bits) - 1)
        return value if self.number else value.to_bytes(self.size, "little")

    def write(self, value: bytes | int) -> bytes:
        return as_item(value) + bytes(self.stride - self.size)


def as_item(value: bytes | int) -> bytes:
    """Return the bytes that a buffer or a word has in its lane."""
    return value.to_bytes(_WORD_BYTES, "little") if isinstance(value, int) else value


def _item(
    operation: Operation, argument: Input | Output | Word, ports: list[Parameter], plain: bool
) -> _Item:
    size = _WORD_BYTES if isinstance(argument, Word) else argument.size
    if isinstance(argument, Output):
        size += sum(each.size for each in operation.inputs if each.name == argument.like)
    for port in ports:
        fits = port.words <= 8 * size if isinstance(argument, Word) else -(-port.words // 8) == size
        if not fits or port.words != ports[0].words:
            raise TesseraError(
                f"{argument.name} has {8 * size} bits in operation {operation.name} of cipher.py, "
                f"but its port {port.name} has {port.words}"
            )
    stride = _WORD_BYTES * ports[0].item_words if plain else size
    return _Item(size, stride, ports[0].words, isinstance(argument, Word))


def _on_all_lanes(
    operation: Operation, suffix: str, signatures: Signatures, protection: Protection, harts: int
) -> Operation:
    lanes = protection.lanes * harts
    parts = protection.shares if suffix == glue.SHARED else 1
    items: dict[str, _Item] = {}
    widened: dict[Argument, Argument] = {}
    for argument, ports in _bind(operation, signatures).items():
        as_items = bool(suffix) and not ports[0].array
        if isinstance(argument, State):
            words = max(
                parts * lanes * each.item_words if as_items else harts * each.words
                for each in ports
            )
            widened[argument] = State(argument.name, _WORD_BYTES * words)
            continue
        item = items[argument.name] = _item(operation, argument, ports, as_items)
        size = lanes * item.stride
        sharing: Sharing = Slices(protection, harts * item.bits)
        if as_items:
            sharing = "boolean" if parts > 1 else "none"
        if isinstance(argument, Output):
            widened[argument] = Output(argument.name, size, sharing)
        else:
            secret = isinstance(argument, Input) and argument.secret
            widened[argument] = Input(argument.name, size, sharing, secret)

    def call(original: Call) -> Call:
        return Call(original.function + suffix, [widened[each] for each in original.arguments])

    def in_every_lane(code: Callable[..., Values], buffers: Values) -> Values:
        found = [
            code(**{name: items[name].read(buffer, lane) for name, buffer in buffers.items()})
            for lane in range(lanes)
        ]
        # A name that is no argument is passed on, for the comparison to complain of.
        return {
            name: b"".join(items[name].write(each[name]) for each in found) if name in items else 0
            for name in found[0]
        }

    prepare = operation.prepare
    return Operation(
        _name(operation, suffix),
        call(operation.call),
        lambda **buffers: {**in_every_lane(operation.model, buffers), "result": 0},
        lanes * operation.bytes,
        [call(each) for each in operation.before],
        [call(each) for each in operation.after],
        (lambda **buffers: in_every_lane(prepare, buffers)) if prepare else None,
        handles_plain=suffix == glue.SUFFIX or operation.handles_plain,
        lanes=lanes,
    )
