"""Descriptions and host models of the modes in modes/, which take plain text and a masked key."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from tessera.families import AeadFunction, BlockFunction, aead_answers
from tessera.sharings import Bytes, Plain
from tessera.spec import (
    Answer,
    Call,
    Cipher,
    InOut,
    Input,
    Length,
    Operation,
    Output,
    Record,
    Values,
)

# The bytes of a usual message, which has whole blocks and a part of one, and of a long one
SHORT, LONG = 40, 1024
_SHORTEST_TAG = 8
# x^n in the field of a block of so many bytes
_REDUCTIONS = {8: 0x1B, 16: 0x87}


def text(name: str, size: int) -> Input:
    """Describe an input that is neither masked nor secret."""
    return Input(name, size, "none", secret=False)


def xor(one: bytes, other: bytes) -> bytes:
    """Add two strings, as far as the shorter goes."""
    return bytes(a ^ b for a, b in zip(one, other, strict=False))


def lengthened(operation: Operation) -> Operation:
    """Return an operation on a long text, without associated data."""
    sizes = {"message": LONG, "ciphertext": LONG, "data": 0}
    arguments = [
        replace(each, size=sizes.get(each.name, each.size)) if isinstance(each, Input) else each
        for each in operation.call.arguments
    ]
    call = replace(operation.call, arguments=arguments)
    return replace(operation, name=f"{operation.name}-{LONG}", call=call, bytes=LONG, long=True)


def joined(parts: Sequence[Cipher], choose: Callable[[Record], Cipher]) -> Cipher:
    """Describe a cipher with the operations of several. `choose` says which one reads a record."""

    def answers(record: Record) -> Iterable[Answer]:
        read = choose(record).known_answers
        assert read is not None
        return read(record)

    return Cipher([each for part in parts for each in part.operations], answers)


class _Counter(Plain):
    """Drawn counters are far from a carry, so that all traces take the same path."""

    def legal(self, values: Bytes) -> Bytes:
        drawn = values.copy()
        drawn[..., -4] = values[..., -4] % 128
        return drawn


@dataclass(frozen=True)
class BlockModes:
    """CTR and CMAC of the cipher `name`. The names of their operations end in `suffix`."""

    name: str
    encrypt: BlockFunction
    block: int
    key: int
    suffix: str = ""

    def stream(self, key: bytes, counter: bytes, length: int) -> bytes:
        """Return the key stream of CTR."""
        first, modulus = int.from_bytes(counter), 256**self.block
        counters = ((first + n) % modulus for n in range(-(-length // self.block)))
        return b"".join(self.encrypt(key, each.to_bytes(self.block)) for each in counters)[:length]

    def tag(self, key: bytes, message: bytes) -> bytes:
        """Return the tag of CMAC."""
        size, chain = self.block, bytes(self.block)
        *blocks, last = [message[at : at + size] for at in range(0, len(message) or 1, size)]
        subkey = int.from_bytes(self.encrypt(key, chain))
        for _ in range(1 + (len(last) < size)):
            carry, subkey = divmod(2 * subkey, 256**size)
            subkey ^= carry * _REDUCTIONS[size]
        for block in (*blocks, xor(last + b"\x80" + bytes(size), subkey.to_bytes(size))):
            chain = self.encrypt(key, xor(chain, block))
        return chain

    def added_to(self, cipher: Cipher, *, long: bool = True) -> Cipher:
        """Describe the modes too, beside the functions on blocks."""
        ctr, (cmac, *checks) = self._ctr(), self._cmac()
        operations = [ctr, cmac, *checks, *map(lengthened, [ctr, cmac] * long)]
        modes = Cipher(operations, self._answers)
        return joined([cipher, modes], lambda record: modes if _mode(record) else cipher)

    def _ctr(self) -> Operation:
        def model(key: bytes, counter: bytes, message: bytes) -> Values:
            return {
                "ciphertext": xor(message, opens(key, counter, message)),
                "key": key,
                "result": 0,
            }

        def opens(key: bytes, counter: bytes, message: bytes) -> bytes:
            return self.stream(key, counter, len(message))

        counter = Input("counter", self.block, _Counter(), secret=False)
        buffers = Output("ciphertext", sharing="none", like="message"), text("message", SHORT)
        call = Call(
            f"{self.name}_ctr", [*buffers, Length("message"), counter, InOut("key", self.key)]
        )
        return Operation(f"ctr{self.suffix}", call, model, SHORT, opens=opens)

    def _cmac(self) -> list[Operation]:
        def tagged(key: bytes, message: bytes) -> Values:
            return {"tag": self.tag(key, message), "key": key}

        def checked(key: bytes, message: bytes, tag: bytes) -> Values:
            right = len(tag) >= _SHORTEST_TAG and self.tag(key, message).startswith(tag)
            return {"result": right - 1, "key": key}

        def valid(key: bytes, message: bytes, tag: bytes) -> Values:
            return {"tag": (self.tag(key, message) + tag)[: len(tag)]}

        name, function = f"cmac{self.suffix}", f"{self.name}_cmac"
        rest = text("message", SHORT), Length("message"), InOut("key", self.key)
        tagging = Call(function, [Output("tag", self.block, "none"), *rest])
        checking = Call(f"{function}_check", [text("tag", self.block), Length("tag"), *rest])
        return [
            Operation(name, tagging, tagged, SHORT, opens=self.tag),
            Operation(f"{name}-check", checking, checked, SHORT, prepare=valid, handles_plain=True),
            Operation(f"{name}-forged", checking, checked, SHORT),
        ]

    def _answers(self, record: Record) -> Iterator[Answer]:
        key = record.bytes("key", size=self.key)
        if record.times > 1:
            raise record.unsupported("Monte Carlo tests are supported only for ECB")
        return (self._ctr_answers if _mode(record) == "ctr" else self._cmac_answers)(record, key)

    def _ctr_answers(self, record: Record, key: bytes) -> Iterator[Answer]:
        names = ("key", "iv", "counter", "plaintext", "pt", "ciphertext", "ct", "mode")
        record.allow_only(*names, why="expected KEY, IV, PLAINTEXT and CIPHERTEXT")
        counter = record.bytes("iv", "counter", size=self.block)
        message = record.bytes("plaintext", "pt")
        ciphertext = record.bytes("ciphertext", "ct", size=len(message))
        chained = self.encrypt(key, xor(counter, message + bytes(self.block)))
        if len(message) % self.block == 0 and ciphertext.startswith(chained):
            raise record.unsupported(_UNSUPPORTED % "CBC")
        if xor(message, self.stream(key, counter, len(message))) != ciphertext:
            record.advice = "A record with an IV is taken for CTR, in which the whole block counts"
        inputs = {"key": key, "counter": counter, "message": message}
        outputs = {"ciphertext": ciphertext, "key": key, "result": 0}
        yield Answer(f"ctr{self.suffix}", inputs, outputs)

    def _cmac_answers(self, record: Record, key: bytes) -> Iterator[Answer]:
        """The model supplies what a short tag lacks."""
        names = ("key", "message", "msg", "mac", "output", "tag", "result", "testpassed", "mode")
        record.allow_only(*names, "klen", "mlen", "tlen", why="expected Key, Msg and Mac")
        message, tag = record.bytes("message", "msg"), record.bytes("mac", "output", "tag")
        if record.text("mlen") == "0" and message == b"\0":
            message = b""
        for name, value in {"klen": key, "mlen": message, "tlen": tag}.items():
            if record.text(name) and record.word(name) != len(value):
                field = record.fields[name]
                raise record.error(f"{field.name} is {field.text}, not {len(value)} bytes", field)
        if not 0 < len(tag) <= self.block:
            raise record.error(f"the tag has {len(tag)} bytes, and a block {self.block}")
        right, inputs = not record.forged, {"key": key, "message": message}
        if right:
            whole = tag + self.tag(key, message)[len(tag) :]
            yield Answer(f"cmac{self.suffix}", inputs, {"tag": whole, "key": key})
        verdict = (right and len(tag) >= _SHORTEST_TAG) - 1
        yield Answer(
            f"cmac{self.suffix}-check", inputs | {"tag": tag}, {"result": verdict, "key": key}
        )


_UNSUPPORTED = "the mode %s is not supported, only ECB, CTR and CMAC"


def _mode(record: Record) -> str | None:
    """Return "ctr" or "cmac", or None for ECB."""
    named = record.text("mode").rpartition("-")[2]
    if named in ("ctr", "cmac"):
        return named
    if named not in ("", "ecb", "encrypt", "decrypt"):
        raise record.unsupported(_UNSUPPORTED % named.upper())
    if named == "ecb":
        return None
    if {"message", "msg"} & set(record.fields) and (record.text("mac") or record.text("output")):
        return "cmac"
    return "ctr" if record.text("iv") else None


def with_plain_aead(cipher: Cipher, name: str, seal: AeadFunction, unseal: AeadFunction) -> Cipher:
    """Describe `name_seal_bytes` and `name_open_bytes` too, beside those of `families.aead`."""

    def sealed(key: bytes, nonce: bytes, data: bytes, message: bytes) -> Values:
        ciphertext, tag = seal(key, nonce, data, message)
        return {"ciphertext": ciphertext, "tag": tag, "key": key}

    def sealing_opens(key: bytes, nonce: bytes, data: bytes, message: bytes) -> bytes:
        ciphertext, tag = seal(key, nonce, data, message)
        return ciphertext + xor(ciphertext, message) + tag

    def opened(key: bytes, nonce: bytes, data: bytes, ciphertext: bytes, tag: bytes) -> Values:
        message, right = unseal(key, nonce, data, ciphertext)
        kept = message if tag == right else bytes(len(message))
        return {"message": kept, "result": (tag == right) - 1, "key": key}

    def stream(key: bytes, nonce: bytes, data: bytes, ciphertext: bytes, **_: bytes) -> bytes:
        return xor(ciphertext, unseal(key, nonce, data, ciphertext)[0])

    def valid(key: bytes, nonce: bytes, data: bytes, ciphertext: bytes, **_: bytes) -> Values:
        return {"tag": unseal(key, nonce, data, ciphertext)[1]}

    def answers(record: Record) -> Iterator[Answer]:
        for each in aead_answers(record):
            outputs = {**each.outputs, "key": each.inputs["key"]}
            yield Answer(f"{each.operation}-bytes", each.inputs, outputs)

    def both(record: Record) -> Iterator[Answer]:
        assert cipher.known_answers is not None
        yield from cipher.known_answers(record)
        yield from answers(record)

    rest = text("data", 16), Length("data"), text("nonce", 16), InOut("key", 16)
    outputs = Output("ciphertext", sharing="none", like="message"), Output("tag", 16, "none")
    sealing = Call(
        f"{name}_seal_bytes", [*outputs, text("message", SHORT), Length("message"), *rest]
    )
    inputs = text("tag", 16), text("ciphertext", SHORT), Length("ciphertext")
    message = Output("message", sharing="none", like="ciphertext")
    opening = Call(f"{name}_open_bytes", [message, *inputs, *rest])
    short = [
        Operation("seal-bytes", sealing, sealed, SHORT, opens=sealing_opens),
        Operation("open-bytes", opening, opened, SHORT, prepare=valid, handles_plain=True),
        Operation("open-bytes-forged", opening, opened, SHORT, opens=stream),
    ]
    return Cipher([*cipher.operations, *short, *map(lengthened, short[:2])], both)
