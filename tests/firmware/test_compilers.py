"""Each compiler uses the core's bit manipulation, and nothing that the core lacks."""

import itertools

import pytest

from tessera.firmware import images
from tessera.toolchain import executables
from tests.support.helpers import tessera

VALUES = [0, 1, 0x80, 0x8000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x00F0A500]


def signed(x, bits=32):
    return (x + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


INSTRUCTIONS = {
    "min": lambda x, y: min(x, y, key=signed),
    "max": lambda x, y: max(x, y, key=signed),
    "minu": min,
    "maxu": max,
    "clz": lambda x, _: 32 - x.bit_length(),
    "ctz": lambda x, _: ((x | 2**32) & -(x | 2**32)).bit_length() - 1,
    "cpop": lambda x, _: x.bit_count(),
    "sext.b": lambda x, _: signed(x, 8) % 2**32,
    "sext.h": lambda x, _: signed(x, 16) % 2**32,
    "zext.h": lambda x, _: x % 2**16,
}
PROGRAM = r"""
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include "wipe.h"
#include "xmask.h"
#define APART __attribute__((noinline))
APART uint32_t mixed(uint32_t x, uint32_t y) { return (x >> 5 | x << 27) & ~y; }
APART int rest(int x, int y) {
  return (x < y ? x : y) + abs(y) + __builtin_clz(x) + __builtin_popcount(y) + (int16_t)x;
}
int main(void) {
  static volatile int x = 0x18000, y = -2;
  const uint32_t masked = mask_b_unmask(mask_b_not(mask_b_mask(x)));
  printf("%lx %d %lx %d ", mixed(x, 0x400), rest(x, y), masked, time(NULL) == 0 && clock() > 0);
  return write(1, "end", 3) != 3 || fopen("file", "r");
}
"""


@pytest.mark.parametrize("cc", [None, "clang", executables.GCC])
def test_c_gets_rotations_and_runs(board, tmp_path, cc):
    (source := tmp_path / "main.c").write_text(PROGRAM)
    done = tessera("run", source, *(["--cc", cc] if cc else []))
    assert (done.returncode, done.stdout) == (0, f"800 {15 + 31 - 0x8000} fffe7fff 1 end")
    image = images.build_program(board.build, source, target=images.Target(cc))
    listing = executables.output(executables.TARGET + "objdump", "--disassemble=mixed", image.path)
    assert [line.split()[2] for line in listing.splitlines()[-3:]] == ["ror", "andn", "ret"]


def test_the_stand_ins_for_zbb_are_right_with_any_registers(tmp_path):
    calls, expected = [], []
    for name, model in INSTRUCTIONS.items():
        binary = name[0] == "m"
        forms = [
            "%0,%1,%2",
            "%1,%1,%2",
            "%2,%1,%2",
            "%0,%1,zero",
            "%1,%1,%1",
            "%2,sp,%2",
            "%0,%1,sp",
        ]
        for form in forms if binary else ["%0,%1", "%1,%1"]:
            result, *sources = form.split(",")
            calls.append(f'TRY("{name} {form}; mv %0,{result}");')
            expected.append((model, (sources * 2)[:2]))
    (tmp_path / "main.c").write_text(rf"""
        #include <stdio.h>
        __asm__(".include \"compiler/zbb.inc\"");
        #define TRY(text) for (int i = 0; i < 64; i++) {{ \
          unsigned z, x = values[i / 8], y = values[i % 8]; \
          __asm__ volatile(text : "=&r"(z), "+&r"(x), "+&r"(y)); \
          fwrite(&z, 4, 1, file); }}
        static const unsigned values[] = {{{", ".join(map(str, VALUES))}}};
        static int put(char c, FILE *f) {{ (void)f; return printf("%02x", c); }}
        int main(void) {{
          FILE hex = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE), *file = &hex;
          unsigned sp;
          __asm__ volatile("mv %0, sp" : "=r"(sp));
          fwrite(&sp, 4, 1, file);
          {" ".join(calls)}
        }}""")
    sp, *got = memoryview(bytes.fromhex(tessera("run", tmp_path / "main.c").stdout)).cast("I")
    assert got == [
        model(*({"%1": x, "%2": y, "zero": 0, "sp": sp}[each] for each in sources))
        for model, sources in expected
        for x, y in itertools.product(VALUES, repeat=2)
    ]
