"""The software gadgets, in the forms that `bench/gadgets` lacks, and the timing of inline code."""

import pytest

from tessera.bench import cycles as bench
from tessera.spec import Call, Input, Operation, Output
from tessera.support.errors import TesseraError
from tessera.target.session import Session
from tests.support.helpers import write_files
from tests.support.implementations import select

EDGES = [0, 1, 0xFFFF, 0x8000, 0x7FFFFFFF, 0xFFFF0001, 0xFFFFFFFF]
IN_PLACE = """
    .include "function.inc"
    .include "adder.inc"
    function word_it
        lw a4, 0(a1); lw a6, 0(a2); lw a5, 4(a1); lw a7, 4(a2)
        {gadget} {z0}, {z1}, a4, a5, a6, a7, t0, t1, t2, t3, t4, t5
        sw {z0}, 0(a0); nop; sw {z1}, 4(a0)
        ret
    end_function word_it
"""
WORD_OPERATION = """
    from tessera import spec
    from tessera.firmware.word_operations import binary
    CIPHER = spec.Cipher(list(binary("it", lambda x, y: {}, "boolean")))
"""
WITH_OVERHEAD = """
    from tessera.spec import Call, Cipher, Input, Operation, Output
    arguments = [Output("y", 4), Input("x", 4)]
    copy, idle = Call("copy", arguments), Call("idle", arguments)
    CIPHER = Cipher([Operation("copy", copy, lambda x: {"y": x}, 4, overhead=idle)])
"""


def build(tmp_path, description, variant, source):
    folder = write_files(tmp_path / "trial", {"cipher.py": description, f"{variant}/a.S": source})
    (implementation,) = select(None, [folder])
    return implementation


@pytest.mark.parametrize(
    ("gadget", "z", "model"),
    [
        ("b_add", ("a6", "a7"), "x + y"),
        ("b_sub", ("a4", "a5"), "x - y"),
        ("b_add16", ("a4", "a5"), "(x + y) % 2**16 | (x >> 16) + (y >> 16) << 16"),
        ("b_sub16", ("a6", "a7"), "(x - y) % 2**16 | (x >> 16) - (y >> 16) << 16"),
    ],
    ids=["add", "sub", "add16", "sub16"],
)
def test_adders_carry_all_the_way_in_place(board, tmp_path, gadget, z, model):
    source = IN_PLACE.format(gadget=gadget, z0=z[0], z1=z[1])
    implementation = build(tmp_path, WORD_OPERATION.format(model), "isa-masked", source)
    session, (operation,) = Session(board, implementation), implementation.cipher.operations
    edges = [edge.to_bytes(4, "little") for edge in EDGES]
    cycles = {session.check(operation, {"x": x, "y": y}).cycles for x in edges for y in edges}
    assert len(cycles) == 1


def with_overhead(tmp_path, copy, idle):
    source = '.include "function.inc"\n' + "".join(
        f"function {name}\nlw t0, 0(a1)\n{body}\nsw t0, 0(a0)\nret\nend_function {name}\n"
        for name, body in [("copy", copy), ("idle", idle)]
    )
    return build(tmp_path, WITH_OVERHEAD, "plain", source)


def test_overhead_is_subtracted(board, tmp_path):
    implementation = with_overhead(tmp_path, "li t1, 1\nmul t0, t0, t1", "nop")
    (result,) = bench.measure(board, implementation)
    # One more instruction, and the store waits a cycle for it.
    assert (result.cycles, result.instructions, result.code_bytes) == (2, 1, 4)


def test_overhead_that_exceeds_the_call_is_refused(board, tmp_path):
    with pytest.raises(TesseraError, match="idle, costs more than the whole call"):
        list(bench.measure(board, with_overhead(tmp_path, "nop", "nop\nnop")))


def test_overhead_with_other_arguments_is_refused():
    call = Call("copy", [Output("y", 4), Input("x", 4)])
    with pytest.raises(TesseraError, match="must take the arguments of its call"):
        Operation("copy", call, dict, 4, overhead=Call("idle", []))
