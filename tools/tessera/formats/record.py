"""One test of a known-answer file, whichever format it came in."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tessera.support.errors import TesseraError

# Fields that only label a record. A direction is one, since both are checked.
LABEL = re.compile(
    r"count|(test_?)?(id|no|nr|number|name|case)|test|tcid|index|direction"
    r"|(remark|comment|note|description|source|reference)s?"
)
# Fields that make a record another test than it would be without them
DECISIVE = re.compile(
    r"(\w+_)?(ivs?|initiali[sz]ation\w*|nonce|tag|mac|a?ad|associated\w*|tweak|counter|mode|bits"
    r"|padding|rounds|iterations|second_?key|key_?\d|test_?passed)\d*(_\w+)?"
)
# Fields that give the length of others in bits
_LENGTHS = {
    r"key_?(len|length|size|bits)(_bits)?": ("key",),
    r"(payload|pt)_?(len|bitlength)": ("pt", "plaintext", "ct"),
    r"a?ad_?(len|bitlength)": ("ad",),
    r"tag_?(len|length)": ("tag",),
    r"mac_?len": ("mac",),
    r"(msg_?)?len": ("message", "msg"),
    r"out_?len": ("md",),
}
# A key of any other size is a slip, and not meant for another cipher of the family.
_KEY_BYTES = (12, 16, 20, 24, 32)
# The runs of one record in NIST's Monte Carlo tests of AES
MONTE_CARLO_TIMES = 1000


class UnsupportedError(TesseraError):
    """A sound record that asks for what the code does not do. Others may share its `reason`."""

    reason = ""


@dataclass(frozen=True)
class Field:
    """One value of a record. A JSON file gives it no line."""

    name: str
    text: str
    line: int = 0


@dataclass(eq=False)
class Record:
    """The fields of one test, by their lower-case names. Its errors name the file and the place.

    The place is a `line`, or else a `label`. A `loose` record may have fields that nobody reads,
    whose names end up in `ignored`. `obstacle` says why no cipher can run it. A cipher may leave
    `advice`, which is shown if the record fails. A Monte Carlo record applies its function so many
    `times`.
    """

    path: Path
    line: int
    fields: dict[str, Field] = field(default_factory=dict)
    label: str = ""
    loose: bool = False
    obstacle: str = ""
    advice: str = ""
    times: int = 1
    ignored: list[str] = field(default_factory=list)

    @property
    def forged(self) -> bool:
        """Whether its tag must be rejected."""
        if verdict := self.text("result"):
            if not re.fullmatch(r"[pf]( *\(.*\))?", verdict):
                raise self.error(f"Result is {verdict[:40]!r}, not P or F", self.fields["result"])
            return verdict[0] == "f"
        given = self.text("testpassed")
        return bool(given) and self.choice("testpassed", ("true", "false")) == "false"

    def error(self, message: str, about: Field | None = None) -> TesseraError:
        """Build an error about this record, or about one of its fields."""
        place = f" {self.label}" if self.label else about.line if about else self.line
        return TesseraError(f"{self.path}:{place}: {message}")

    def unsupported(self, reason: str, about: Field | None = None) -> UnsupportedError:
        """Build the error that has this record counted as not run, while the others go on."""
        error = UnsupportedError(str(self.error(reason, about)))
        error.reason = reason
        return error

    def allow_only(self, *names: str, why: str) -> None:
        """Pass over no other field that could change what the record means."""
        self.ignored = []
        for name, other in self.fields.items():
            if name in names or LABEL.fullmatch(name) or (self.loose and not other.text):
                continue
            if measured := next((_LENGTHS[n] for n in _LENGTHS if re.fullmatch(n, name)), None):
                self._check_length(name, measured)
            elif DECISIVE.fullmatch(name):
                raise self.unsupported(f"unexpected field {other.name}: {why}", other)
            elif self.loose:
                self.ignored.append(other.name)
            else:
                raise self.error(f"unexpected field {other.name}: {why}", other)

    def _check_length(self, name: str, measured: tuple[str, ...]) -> None:
        bits, length = self.word(name), self.fields[name]
        if bits % 8:
            raise self.unsupported("a length that is not whole bytes is not supported", length)
        if present := [each for each in measured if each in self.fields]:
            size = len(self.bytes(present[0]))
            if bits != 8 * size and (measured, bits) != (("key",), size):
                problem = f"{length.name} is {bits}, but {present[0]} has {8 * size} bits"
                raise self.error(problem, length)

    def bytes(self, *names: str, size: int | None = None, multiple_of: int = 0) -> builtins.bytes:
        """Read a hexadecimal field that goes by one of the names."""
        found = self._find(names)
        digits = re.sub(r"^0[xX]|\s", "", found.text)
        if stray := re.search(r"[^0-9a-fA-F]", digits):
            raise self.error(f"{found.name} is not hexadecimal: it has {stray[0]!r}", found)
        if len(digits) % 2:
            raise self.error(f"{found.name} has an odd number of hexadecimal digits", found)
        value = builtins.bytes.fromhex(digits)
        if size is not None and len(value) != size:
            if names[0] == "key" and len(value) in _KEY_BYTES:
                problem = f"a {8 * len(value)}-bit key is not supported, only {8 * size}-bit keys"
                raise self.unsupported(problem, found)
            raise self.error(f"{found.name} has {len(value)} bytes instead of {size}", found)
        if multiple_of and (not value or len(value) % multiple_of):
            problem = f"{found.name} has {len(value)} bytes, not whole blocks of {multiple_of}"
            raise self.error(problem, found)
        return value

    def text(self, name: str) -> str:
        """Read a field in lower case. One that is missing is empty."""
        return self.fields[name].text.lower() if name in self.fields else ""

    def word(self, *names: str, bits: int = 32) -> int:
        """Read a decimal field of at most so many bits."""
        found = self._find(names)
        digits = found.text.removesuffix(".0")
        if not re.fullmatch(r"[0-9]{1,40}", digits) or int(digits) >> bits:
            problem = f"{found.name} is not a decimal number below 2^{bits}: {found.text[:40]!r}"
            raise self.error(problem, found)
        return int(digits)

    def words(self, name: str, *, bits: int, count: int) -> list[int]:
        """Read a field of hexadecimal numbers with spaces between them."""
        found = self._find((name,))
        words = found.text.split()
        for word in words:
            if not re.fullmatch(r"(0[xX])?[0-9a-fA-F]+", word) or int(word, 16) >> bits:
                problem = f"{word[:40]!r} is not a hexadecimal word of {bits} bits"
                raise self.error(f"{found.name}: {problem}", found)
        if len(words) != count:
            raise self.error(f"{found.name} has {len(words)} words instead of {count}", found)
        return [int(word, 16) for word in words]

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """Read a field that is one of some lower-case words, in any case."""
        found = self._find((name,))
        if found.text.lower() not in choices:
            problem = f"{found.name} is {found.text[:40]!r}; choose from: {', '.join(choices)}"
            raise self.error(problem, found)
        return found.text.lower()

    def _find(self, names: tuple[str, ...]) -> Field:
        found = [self.fields[name] for name in names if name in self.fields]
        if not found:
            others = f"; it has {', '.join(self.ignored)}" if self.ignored else ""
            raise self.error(f"the record has no {names[0].upper()}{others}")
        if len(found) > 1:
            raise self.error(f"the record has both {found[0].name} and {found[1].name}", found[1])
        return found[0]
