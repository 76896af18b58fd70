"""Images share the objects of bsp and the drivers."""

from tessera.firmware import images
from tests.support.implementations import select


def test_shared_objects_give_the_same_image(board, tmp_path):
    (plain,) = select("speck/plain")
    shared = images.build_harness(board.build, plain)
    sources = "harness.c", "repeat.S", "simpleserial.c", "timed_call.S"
    apart = images.build_caller(tmp_path, plain, sources)
    assert shared.memory == apart.memory
    linked = [(each.path.parent / "objects/flags").read_text() for each in (shared, apart)]
    assert ["common/bsp-start.S.o" in objects for objects in linked] == [True, False]
