"""Names a thing by its content."""

import hashlib


def fingerprint(*parts: object) -> str:
    """Return a digest of bytes, and of values with a faithful repr."""
    digest = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        digest.update(hashlib.sha256(data).digest())
    return digest.hexdigest()[:32]
