from tessera.spec import Call, Cipher, Input, Operation, Output

CIPHER = Cipher(
    [Operation("f", Call("f", [Output("out", 4), Input("x", 4)]), lambda x: {"out": x}, bytes=4)]
)
