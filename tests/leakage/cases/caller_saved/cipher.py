from tessera.spec import Call, Cipher, Input, Operation, Output, State

call = Call("run", [Output("out", 4), Input("x", 4), State("schedule", 352), Input("key", 16)])
CIPHER = Cipher([Operation("run", call, lambda x, key: {"out": x}, bytes=4)])
