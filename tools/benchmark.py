"""Times `tessera leakage` and `faults` on this machine, and beside the checkouts that are named."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
AES = "--only=aes/ise-masked", "--op=encrypt"
# By unit: the command, its engine, and the size for a checkout without and with that
RATES = {
    "traces": ("leakage", "gates", (20_000, 3_000_000)),
    "injections": ("faults", "faults/lanes.h", (20_000, 10_000_000)),
}


def run(checkout: Path, build: str, name: str, *options: str) -> tuple[float, float]:
    """Return the seconds and the MiB of the largest process. Faults must go unnoticed."""
    command = [sys.executable, "-P", "-m", "tessera", name, f"--build={build}", *options]
    environment = os.environ | {"PYTHONPATH": str(checkout / "tools")}
    start = time.monotonic()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != (name == "faults"):
        sys.exit(f"error: {' '.join(command)} failed")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def rate(checkout: Path, build: str, unit: str) -> float:
    """Return the traces or the flips a second, less the time that a run of a few takes."""
    name, engine, sizes = RATES[unit]
    present = (checkout / "sim" / engine).exists()
    size = sizes[present]
    model = ["--model=flip"] if name == "faults" else ["--model=gates"] * present
    _, (few, _), (many, memory) = (
        run(checkout, build, name, *AES, *model, f"--{unit}={n}") for n in (200, 200, size)
    )
    if name == "faults":  # All flips may be fewer.
        (result,) = json.loads(Path(build, "verilator", "faults.json").read_text())["results"]
        size = result["injections"]
    print(f"{checkout}: {size / (many - few):,.0f} {unit} a second, {memory:,.0f} MiB")
    return size / (many - few)


def main() -> None:
    """Print the figures. Builds are made first, and not timed."""
    with tempfile.TemporaryDirectory() as build:
        ours = {unit: rate(ROOT, build, unit) for unit in RATES}
        gadget = "--only=gadgets/isa-masked", "--op=and"
        run(ROOT, build, "leakage", *gadget, "--traces=60")
        for options in gadget, AES:
            seconds, memory = run(ROOT, build, "leakage", *options)
            print(f"{' '.join(options)}: {seconds:.1f} s, {memory:,.0f} MiB")
    for other in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as build:
            for unit, speed in ours.items():
                print(
                    f"This checkout is {speed / rate(Path(other), build, unit):,.0f} times as fast"
                )


if __name__ == "__main__":
    main()
