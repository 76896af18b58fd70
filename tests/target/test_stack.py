"""The stack's guard on every hart, the room that it gets, and what a trap leaves in RAM."""

import pytest

from tessera.firmware import images
from tessera.simulator import soc
from tests.support.helpers import assert_bad_verdict, private_build, tessera
from tests.support.implementations import select

START = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include "compose.h"
    #include "harts.h"
    #include "wipe.h"
    __attribute__((noipa)) int work(int bytes) {
      volatile char scratch[bytes];
      for (int i = 0; i < bytes; i += 4) scratch[i] = 1;
      return scratch[4] - 1;
    }
    void deep(void *bytes) { work((int)bytes); }
    void allocate(void *block) { *(void **)block = malloc(40000); }
    uint32_t stack[256];
    char *allocate_wiped(void);
    WIPED_WITH_RESULT(allocate_wiped, body);
    static WIPED_BODY char *body(void) { work(70000); return memset(malloc(80000), 1, 80000); }
"""


@pytest.fixture
def run(tmp_path):
    build = private_build(tmp_path)

    def run_main(body, config="default"):
        (tmp_path / "main.c").write_text(f"{START}\nint main(void) {{ {body} }}")
        return tessera("run", tmp_path / "main.c", f"--config={config}", build=build)

    return run_main


@pytest.mark.parametrize(
    ("body", "config"),
    [
        ("return work(100000);", "default"),
        ("return !malloc(60000) || work(40000);", "default"),
        ("volatile char big[90000]; big[0] = 0; return !!malloc(60000) || big[0];", "default"),
        (
            'csr_write(CSR_STACK_LIMIT, 0); malloc(9); __asm__("mv t0, sp; li sp, 4; mv sp, t0");',
            "default",
        ),
        ("volatile char big[6000]; big[0] = 0; while (malloc(1600)) {} return big[0];", "default"),
        ("char *block = allocate_wiped(); return block[0] + block[79999] - 2;", "default"),
        (
            "csr_write(CSR_STACK_LIMIT, stack); malloc(16);"
            "return csr_read(CSR_STACK_LIMIT) != (uint32_t)stack;",
            "default",
        ),
        ("hart_start(1, deep, (void *)800, stack, sizeof stack); hart_join(1);", "quad"),
        ("hart_start(1, deep, (void *)8, stack, 999); hart_join(1); return work(100000);", "quad"),
        ("compose_lockstep_enter(4); return work(100000);", "quad"),
        (
            "uint32_t own[256]; hart_start(1, deep, (void *)8, own, sizeof own); hart_join(1);"
            "compose_lockstep_enter(2); return work(1000);",
            "quad",
        ),
    ],
)
def test_the_free_room_is_there_to_use(run, body, config):
    done = run(body, config)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("body", "config", "where"),
    [
        ("return work(140000);", "default", "overflow ("),
        ("while (malloc(1000)) {} return work(8000);", "default", "overflow ("),
        ("hart_start(2, deep, (void *)1100, stack, sizeof stack); hart_join(2);", "quad", "hart 2"),
        ("compose_lockstep_enter(4); return work(140000);", "quad", "overflow ("),
        (
            "static void *volatile block; hart_start(1, allocate, (void *)&block, stack, 1024);"
            "while (!block) {} return work(100000);",
            "quad",
            "overflow (",
        ),
    ],
)
def test_an_overflow_traps_before_it_does_harm(run, body, config, where):
    done = run(body, config)
    assert_bad_verdict(done, "stack overflow", where, "in work")
    assert "overwritten" not in done.stderr


@pytest.mark.parametrize("instruction", ["mul t0, t0, t0", "ebreak"])
def test_only_a_mismatch_wipes_the_memory(board, tmp_path, instruction):
    """After the release and the bare write, the two harts differ in t0."""
    (tmp_path / "main.c").write_text(rf"""
        #include <string.h>
        #include "compose.h"
        char data[8] = "initial", message[8];
        int main(void) {{
          volatile char local[8];
          for (int i = 0; i < 8; i++) local[i] = message[i] = data[i] = 'a' + i;
          compose_lockstep_leave();
          __asm__ volatile("li t0, 5; csrwi 0x7c1, 2" ::: "t0", "memory");
          if ({int(instruction == "ebreak")}) __asm__ volatile("ebreak");
          __asm__ volatile("la t1, 1f; li t0, 5; csrwi 0x7c0, 2; 1: {instruction}" ::: "t0", "t1");
          return local[0];
        }}""")
    image = images.build_program(board.build, tmp_path / "main.c", select("aes/lockstep2"))
    simulator = soc.start(board, image, "quad")
    assert simulator.run(300_000) is soc.Stop.EXITED
    assert simulator.exit_code == 255
    mismatch = b"disagree" in simulator.receive()
    assert mismatch == (instruction != "ebreak")
    assert (b"abcdefgh" in simulator.ram()) != mismatch
