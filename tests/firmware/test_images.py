"""Images share the objects of bsp and the drivers, unless that would change them."""

from tessera.firmware import images
from tests.support.helpers import write_files
from tests.support.implementations import select

DESCRIPTION = """
    from tessera.spec import Call, Cipher, Operation, Output
    CIPHER = Cipher([Operation("none", Call("none", [Output("y", 4)]), dict, 4)])
"""


def test_shared_objects_give_the_same_image(board, tmp_path):
    (plain,) = select("speck/plain")
    shared = images.build_harness(board.build, plain)
    apart = images.build_caller(tmp_path, plain, ["harness.c", "simpleserial.c", "timed_call.S"])
    assert shared.memory == apart.memory
    linked = [(each.path.parent / "objects/flags").read_text() for each in (shared, apart)]
    assert ["common/bsp-start.S.o" in objects for objects in linked] == [True, False]


def test_the_flags_of_a_variant_still_reach_every_source(board, tmp_path):
    files = {"cipher.py": DESCRIPTION, "none.c": "void none(void) {}", "a/variant.mk": ""}
    files["b/variant.mk"] = "TARGET_CFLAGS += -Duart_put=renamed_put"
    usual, renamed = (
        images.build_harness(board.build, each).symbols
        for each in select("flagged", write_files(tmp_path / "flagged", files))
    )
    assert "uart_put" in set(usual) - set(renamed)
    assert "renamed_put" in renamed
