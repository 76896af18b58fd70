"""examples/secure-update, built elsewhere, with images from its own script."""

import random
import shutil
import subprocess
import sys

from tessera.support.sources import ROOT
from tests.support.helpers import run_own_makefile, tessera


def test_only_an_authentic_image_is_installed(tmp_path):
    folder = shutil.copytree(ROOT / "examples/secure-update", tmp_path / "device")
    run_own_makefile(folder)

    def pack(size):
        (folder / "firmware.bin").write_bytes(random.Random(size).randbytes(size))
        command = [sys.executable, "update.py", "pack", "firmware.bin", f"{size}.bin"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    def device(image):
        (folder / "sent.bin").write_bytes(image)
        done = tessera("run", folder / "device.elf", "--input", folder / "sent.bin")
        return done.returncode, done.stdout

    summary = pack(65536).stdout
    assert device((folder / "65536.bin").read_bytes()) == (0, f"accepted: {summary}")
    assert "the device takes 65,536" in pack(65537).stderr

    pack(1100)
    for at in (0, 7, 9, 31, 32, 1131, -1):
        image = bytearray((folder / "1100.bin").read_bytes())
        image[at] ^= 1
        assert device(image) == (1, "rejected\n")
