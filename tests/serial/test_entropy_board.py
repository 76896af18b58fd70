"""What a program sees of the entropy source, on an emulated board."""

# ruff: noqa: F811

import struct

import pytest

from tessera.firmware import images as firmware
from tessera.serial import loader
from tessera.serial.port import open_port
from tests.support.emulated import SEED_CYCLE, power_on, ulx3s_build  # noqa: F401

TDMA_NO_ENTROPY, TRAP_STATUS = 7, 255

# Without printf, it is small enough for the boot ROM to start it again before the seed has come.
PROGRAM = """
#include "counters.h"
#include "tdma.h"
#include "uart.h"
#include "xmask.h"

static void send(uint32_t word) {
  for (int shift = 0; shift < 32; shift += 8) uart_put(word >> shift);
}

static void job(uint32_t shares) {
  uint32_t item = 1, slice = 0;
  send(tdma_run(&slice, &item, tdma_shape(shares, 1, 1, 1), TDMA_FORWARD));
  send(TDMA_REGISTER(TDMA_STATUS));
  send(slice);
}

static void instruction(void) {
  const masked_t x = mask_b_mask(1234);
  send(x.share0);
  send(x.share1);
}

int main(void) {
  job(1);
  send(read_cycles());
  %s;
  send(read_cycles());
  %s;
  return 0;
}
"""
JOB, INSTRUCTION = "job(2)", "instruction()"


@pytest.fixture(scope="module")
def images(board, tmp_path_factory):
    """The program, by which of its two users of masks comes first."""
    built = {}
    for first, second in (JOB, INSTRUCTION), (INSTRUCTION, JOB):
        source = tmp_path_factory.mktemp("entropy") / "main.c"
        source.write_text(PROGRAM % (first, second))
        built[first] = firmware.build_program(board.build, source)
    return built


def finish(port):
    """Return a program's output and exit status."""
    scanner, output = loader.Scanner(), b""
    while data := port.read(scanner.wanted, 0.1 * port.patience):
        for item in scanner.feed(data):
            if isinstance(item, loader.Exited):
                return output, item.status
            output += item
    pytest.fail(f"the program did not end, after {output}")


def runs(emulator, image, entropy_ok):
    """Run an image after loading it, and after two resets that do not wait for the seed."""
    with open_port(emulator.board) as port:
        assert loader.attention(port).entropy_ok == entropy_ok
        loader.load(port, image, quiet=True)
        endings = [finish(port)]
        for _ in range(2):
            emulator.press_reset()
            endings.append(finish(port))
    return endings


@pytest.mark.parametrize("first", [JOB, INSTRUCTION])
def test_masks_wait_for_the_seed_and_differ_after_each_reset(ulx3s_build, images, first):
    with power_on(ulx3s_build) as emulator:
        endings = runs(emulator, images[first], entropy_ok=True)
    masks = set()
    for number, (output, status) in enumerate(endings):
        words = list(struct.unpack("<10I", output))
        assert (status, words[:3]) == (0, [0, 0, 1])
        if first == JOB:
            before, result, _, sliced, after, share0, share1 = words[3:]
        else:
            before, share0, share1, after, result, _, sliced = words[3:]
        assert number == 0 or before < SEED_CYCLE < after
        assert (result, share0 ^ share1, (sliced ^ sliced >> 1) & 0x5555_5555) == (0, 1234, 1)
        masks |= {share1, sliced}
    assert len(masks) == 2 * len(endings)


@pytest.mark.parametrize("defect", ["stuck", "biased", "periodic"])
def test_a_failed_source_stops_masked_work_alone(ulx3s_build, images, monkeypatch, defect):
    monkeypatch.setenv("TESSERA_ENTROPY", defect)
    with power_on(ulx3s_build) as emulator:
        endings = runs(emulator, images[JOB], entropy_ok=False)
    for output, status in endings:
        words = struct.unpack_from("<8I", output)
        assert words[:3] == (0, 0, 1)
        assert words[4:7] == (TDMA_NO_ENTROPY, TDMA_NO_ENTROPY, 0)
        assert output[32:].startswith(b"\ntrap: the entropy source has failed, mcause 0x00000013")
        assert status == TRAP_STATUS
