"""What is peculiar to Ascon: every bit of a tag counts, and a text may be its own output."""

import pytest

from tessera.target.session import Session, draw_inputs
from tests.support.helpers import tessera
from tests.support.implementations import select

VARIANTS = pytest.mark.parametrize("name", ["ascon/plain", "ascon/isa-masked", "ascon/ise-masked"])

IN_PLACE = r"""
#include <string.h>
#include "ascon.h"

enum { LONGEST = 37 * ASCON_SHARES };
static _Alignas(4) uint8_t message[LONGEST], apart[LONGEST], text[LONGEST];
static ascon_key key = {{{1}}};
static ascon_nonce nonce = {{{2}}};

static int differ(const uint8_t *a, const uint8_t *b, size_t length) {
  uint8_t any = 0;
  for (size_t i = 0; i < length; i++) {
    uint8_t difference = 0;
    for (size_t j = i; j < length * ASCON_SHARES; j += length) difference ^= a[j] ^ b[j];
    any |= difference;
  }
  return any;
}

int main(void) {
  ascon_tag tag;
  for (int i = 0; i < LONGEST; i++) message[i] = 7 * i;
  for (size_t length = 36; length <= 37; length++) {
    memcpy(text, message, LONGEST);
    ascon_seal(apart, &tag, message, length, NULL, 0, &nonce, &key);
    ascon_seal(text, &tag, text, length, NULL, 0, &nonce, &key);
    if (differ(text, apart, length) || !differ(text, message, length)) return 1;
    if (ascon_open(text, &tag, text, length, NULL, 0, &nonce, &key)) return 2;
    if (differ(text, message, length)) return 3;
    if (ascon_open(text, &tag, text, length, NULL, 0, &nonce, &key) != -1) return 4;
    for (size_t i = 0; i < length * ASCON_SHARES; i++)
      if (text[i]) return 5;
  }
  return 0;
}
"""


@VARIANTS
def test_a_tag_with_any_one_bit_wrong_is_refused(board, name):
    (implementation,) = select(name)
    session, operation = Session(board, implementation), implementation.cipher.operation("open")
    inputs = draw_inputs(implementation, operation, session.rng, ciphertext=b"abc", data=b"")
    right = int.from_bytes(inputs["tag"], "little")
    assert session.check(operation, inputs).result == 0
    for bit in range(128):
        forged = {**inputs, "tag": (right ^ 1 << bit).to_bytes(16, "little")}
        session.check(operation, forged, {"message": bytes(3), "result": -1})


@VARIANTS
def test_a_text_is_sealed_opened_and_wiped_in_place(tmp_path, name):
    (tmp_path / "in_place.c").write_text(IN_PLACE)
    done = tessera("run", tmp_path / "in_place.c", f"--only={name}")
    assert done.returncode == 0, done.stderr
