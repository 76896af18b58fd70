from tessera.spec import Call, Cipher, Input, Operation, Output, State

call = Call("run", [Output("out", 4, sharing="none"), State("schedule", 352), Input("key", 16)])
CIPHER = Cipher([Operation("run", call, lambda key: {"out": b"ok\0\0"}, bytes=4)])
