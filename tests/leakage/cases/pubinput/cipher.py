from tessera.spec import Call, Cipher, Input, Operation, Output

call = Call(
    "pubinput_run",
    [Output("out", 4), Input("x", 4), Input("nonce", 4, sharing="none", secret=False)],
)
CIPHER = Cipher([Operation("run", call, lambda x, **_: {"out": x[:4]}, bytes=4)])
