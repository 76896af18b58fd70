"""Makes keys and update images for the device of main.c.

An image is a header of 32 bytes, the firmware in AES-256-CTR, and an AES-256-CMAC of both. The
header has "TSU1", the length in four little-endian bytes, eight zeros and the first counter block.
"""

import argparse
import os
import secrets
import struct
import sys
from itertools import accumulate
from pathlib import Path

from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

KEYS, STORED_KEYS = Path("keys.bin"), Path("keys.c")
KEY_BYTES, LONGEST = 32, 64 * 1024
HEADER = struct.Struct("<4sI8x16s")


def create(path: Path, content: bytes) -> None:
    """Write a file that only its owner can read, and never over another."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


def read_keys() -> tuple[bytes, bytes]:
    """Return the keys for encryption and for authentication."""
    both = KEYS.read_bytes()
    if len(both) != 2 * KEY_BYTES:
        raise ValueError(f"{KEYS} has {len(both)} bytes instead of {2 * KEY_BYTES}")
    return both[:KEY_BYTES], both[KEY_BYTES:]


def keys() -> None:
    """Write the device's shares of the sender's keys, which are new unless there are some."""
    if not KEYS.exists():
        create(KEYS, secrets.token_bytes(2 * KEY_BYTES))
    lines = ["#include <stdint.h>", "const uint8_t stored_keys[2][2][32] = {"]
    for key in read_keys():
        mask = secrets.token_bytes(KEY_BYTES)
        shares = mask, bytes(k ^ m for k, m in zip(key, mask, strict=True))
        lines += ["  {", *(f"    {{{', '.join(map(str, each))}}}," for each in shares), "  },"]
    create(STORED_KEYS, "\n".join([*lines, "};\n"]).encode())


def pack(firmware: Path, image: Path) -> None:
    """Encrypt firmware, and then authenticate it."""
    plain, counter = firmware.read_bytes(), secrets.token_bytes(12) + bytes(4)
    if len(plain) > LONGEST:
        raise ValueError(f"{firmware} has {len(plain):,} bytes, and the device takes {LONGEST:,}")
    encryption, authentication = map(algorithms.AES, read_keys())
    body = HEADER.pack(b"TSU1", len(plain), counter)
    body += Cipher(encryption, modes.CTR(counter)).encryptor().update(plain)
    mac = cmac.CMAC(authentication)
    mac.update(body)
    create(image, body + mac.finalize())
    print(f"{len(plain)} bytes, checksum {sum(accumulate(plain)) % 2**32:08x}")


def main() -> None:
    """Run one of the two commands."""
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for command, *names in (keys,), (pack, "firmware", "image"):
        options = commands.add_parser(command.__name__, help=command.__doc__)
        options.set_defaults(command=command)
        for name in names:
            options.add_argument(name, type=Path)
    given = vars(parser.parse_args())
    try:
        given.pop("command")(**given)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
