from tessera.spec import Call, Cipher, Input, Operation, Output, Word

CIPHER = Cipher(
    [
        Operation(
            "f",
            Call("f", [Output("o", 4), Input("x", 4), Input("y", 4), Word("n", 2)]),
            lambda x, y, n: {"o": bytes(a ^ b for a, b in zip(x, y, strict=True))},
            bytes=4,
        )
    ]
)
