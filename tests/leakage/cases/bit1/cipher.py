from tessera.spec import Call, Cipher, Input, Operation, Output

call = Call("bit1_run", [Output("out", 4), Input("x", 4)])
CIPHER = Cipher([Operation("run", call, lambda x, **_: {"out": x[:4]}, bytes=4)])
