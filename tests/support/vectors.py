"""Known-answer files, all of which a plain clone has.

Those in tests/vectors come from independent models, and NIST's for AES from a package. The
official files of the two AEADs and of Ascon's hashes are written again by the host models, and must
have the official files' digests: so the models agree with every record, and the files stay out of
the repository.
"""

import hashlib
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import cryptography_vectors

from tessera.support import files
from tests.conftest import BUILD
from tests.support.implementations import select

VECTORS = Path(__file__).parents[1] / "vectors"
PUBLIC = Path(cryptography_vectors.__file__).parent
_LONGEST = 32


@dataclass(frozen=True)
class LwcFile:
    """A file of NIST's LWC project. Its key, nonce, text and data count up from `first_bytes`."""

    cipher: str
    first_bytes: tuple[int, int, int, int]
    line_ending: str
    sha256: str

    def text(self, seal):
        """Seal every pair of lengths, and check that this gives the official file."""
        lines = []
        for count, lengths in enumerate(product(range(_LONGEST + 1), repeat=2), start=1):
            spans = zip(self.first_bytes, (16, 16, *lengths), strict=True)
            key, nonce, message, data = (bytes(range(first, first + n)) for first, n in spans)
            sealed = seal(key=key, nonce=nonce, data=data, message=message)
            fields = {"Key": key, "Nonce": nonce, "PT": message, "AD": data}
            fields["CT"] = sealed["ciphertext"] + sealed["tag"]
            lines.append(f"Count = {count}")
            lines += [*(f"{name} = {value.hex().upper()}" for name, value in fields.items()), ""]
        text = "".join(line + self.line_ending for line in lines)
        digest = hashlib.sha256(text.encode()).hexdigest()
        assert digest == self.sha256, f"the model of {self.cipher} does not give the official file"
        return text


# The Ascon team's file in ascon/ascon-c, and that of GIFT-COFB in rweather/lwc-finalists
OFFICIAL = {
    "ascon-aead128.txt": LwcFile(
        "ascon",
        (0x00, 0x10, 0x20, 0x30),
        "\n",
        "bbbc34692fe05e5fda0a3b025585622ab3e3747495e5e3655b29aae8c2a4bd33",
    ),
    "gift-cofb.txt": LwcFile(
        "gift",
        (0, 0, 0, 0),
        "\r\n",
        "d1bd2727d0579f8bca49478eb259dcf0d2cdf5afc41f1a549a0bcc2328400917",
    ),
}
# The Ascon team's files for each operation, and the bytes of their outputs
HASHES = {
    "hash": (32, "b7d6fbc51362f0d62bc7e57b21f3e83242983434a7c92320a4956d915749df17"),
    "xof": (64, "d7f5a23f37fc969896e48246700bc859fa324f2d309164043361376068e30852"),
}


def hash_records(operation):
    """Hash messages of 0 to 1,024 bytes, and check that this gives the official file."""
    (plain,), (size, sha256) = select("ascon/plain"), HASHES[operation]
    model, records = plain.cipher.operation(operation).model, []
    for length in range(1025):
        message = bytes(n % 256 for n in range(length))
        (digest,) = model(message, *[size] * (operation == "xof")).values()
        fields = length + 1, message.hex().upper(), digest.hex().upper()
        records.append("Count = {}\nMsg = {}\nMD = {}\n\n".format(*fields))
    assert hashlib.sha256("".join(records).encode()).hexdigest() == sha256
    return records


@cache
def vector_file(name):
    """Find or write the known-answer file of this name."""
    if name.startswith("ECB"):
        return PUBLIC / "ciphers/AES/ECB" / name
    if name not in OFFICIAL:
        return VECTORS / name
    official, path = OFFICIAL[name], BUILD / "tests" / "vectors" / name
    (plain,) = select(f"{official.cipher}/plain")
    files.write_text(path, official.text(plain.cipher.operation("seal").model))
    return path
