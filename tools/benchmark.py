"""Times `tessera leakage` on this machine, and beside the checkouts that are named."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
AES = "--only=aes/ise-masked", "--op=encrypt"
# The traces of a checkout that has no gate engine, and of one that has
TRACES = 20_000, 3_000_000


def run(checkout: Path, build: str, *options: str) -> tuple[float, float]:
    """Return the seconds and the MiB of the largest process, for a verdict that must be clean."""
    command = [sys.executable, "-P", "-m", "tessera", "leakage", f"--build={build}", *options]
    environment = os.environ | {"PYTHONPATH": str(checkout / "tools")}
    start = time.monotonic()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"error: {' '.join(command)} failed")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def rate(checkout: Path, build: str) -> float:
    """Return the traces a second, less the time that a run of a few takes."""
    has_gates = (checkout / "sim" / "gates").exists()
    traces, what = TRACES[has_gates], [*AES, *["--model=gates"] * has_gates]
    _, (few, _), (many, _) = (
        run(checkout, build, *what, f"--traces={n}") for n in (60, 60, traces)
    )
    print(f"{checkout}: {traces / (many - few):,.0f} traces a second")
    return traces / (many - few)


def main() -> None:
    """Print the figures. Builds are made first, and not timed."""
    with tempfile.TemporaryDirectory() as build:
        ours = rate(ROOT, build)
        gadget = "--only=gadgets/isa-masked", "--op=and"
        run(ROOT, build, *gadget, "--traces=60")
        for options in gadget, AES:
            seconds, memory = run(ROOT, build, *options)
            print(f"{' '.join(options)}: {seconds:.1f} s, {memory:,.0f} MiB")
    for other in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as build:
            print(f"This checkout is {ours / rate(Path(other), build):,.0f} times as fast")


if __name__ == "__main__":
    main()
