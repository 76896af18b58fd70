"""Adds a key to a word, on two shares. docs/getting-started.md finds and mends its leaks."""

from tessera.spec import Call, Cipher, Input, Operation, Output, Values


def model(text: bytes, key: bytes) -> Values:
    """Compute the answer from plain values."""
    return {"out": bytes(t ^ k for t, k in zip(text, key, strict=True))}


call = Call("whiten", [Output("out", 4), Input("text", 4), Input("key", 4)])
CIPHER = Cipher([Operation("whiten", call, model, bytes=4)])
