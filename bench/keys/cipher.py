"""The functions of modes/keys.h, on a key of 16 bytes."""

from tessera.spec import Call, Cipher, InOut, Input, Operation, Output

SIZE = 16
KEY, PLAIN = Output("key", SIZE), Input("given", SIZE, "none")


def _operation(name: str, *buffers: Input | Output, plain: bool = False) -> Operation:
    call = Call(f"keys_{name.replace('-', '_')}", buffers)
    result = buffers[0].name
    return Operation(name, call, lambda given: {result: given}, SIZE, handles_plain=plain)


WIPE = Call("keys_wipe", [InOut("given", SIZE)])
CIPHER = Cipher(
    [
        _operation("import", KEY, PLAIN, plain=True),
        _operation("import-shares", KEY, Input("given", SIZE)),
        _operation("refresh", InOut("given", SIZE)),
        _operation("export", Output("bytes", SIZE, "none"), Input("given", SIZE), plain=True),
        Operation("wipe", WIPE, lambda given: {"given": bytes(len(given))}, SIZE),
    ],
    headline=False,
)
