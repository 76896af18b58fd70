"""Runs a program on the RTL, and follows it with the model."""

from tessera.elf import RAM_BASE, RAM_BYTES
from tessera.simulator.soc import Simulator, Stop
from tests.rtl.core.model import MCAUSE, Cause, MismatchError

EXTENSIONS = {
    "default": ("xmask", "field", "xmask2", "field2", "masks-off", "xskiva", "tdma"),
    "no-xmask2": ("xmask", "field", "masks-off", "xskiva", "tdma"),
    "no-field": ("xmask", "xmask2", "masks-off", "xskiva", "tdma"),
    "base": (),
}


def run(library, program, seed):
    """Return the RTL's trace and its final RAM."""
    simulator = Simulator(library, program.image, seed)
    simulator.start_trace()
    stop = simulator.run(200_000)
    trace = simulator.take_trace()
    return trace, simulator.peek(RAM_BASE, RAM_BYTES) if stop is Stop.EXITED else None


def follow(model, program, trace, ram):
    seen = set()
    for record in trace:
        if model.pc == program.end:
            break
        pc, writes = model.pc, {r: value for r, value in record.writes().items() if r}
        model.step(writes)
        name = model.form.name if model.form else "no instruction"
        word = record.word if model.word is None else model.word
        expected = (pc, word, model.trapped, model.writes)
        actual = (record.pc, record.word, bool(record.trapped), writes)
        if actual != expected:
            raise MismatchError(
                f"{program.image.path}, cycle {record.cycle}, {name}:\n"
                f"  model {describe(*expected)}\n  core  {describe(*actual)}"
            )
        seen.add(Cause(model.csrs[MCAUSE]) if model.trapped else name)
    if model.pc != program.end or ram is None:
        raise MismatchError(f"{program.image.path} did not end; it reached {model.pc:#x}")
    if ram != model.ram:
        offset = next(i for i, byte in enumerate(ram) if byte != model.ram[i])
        raise MismatchError(f"{program.image.path}: RAM differs at {RAM_BASE + offset:#x}")
    return seen


def describe(pc, word, trapped, writes):
    effects = [f"x{register}={value:08x}" for register, value in writes.items()]
    return " ".join([f"{pc:08x}: {word:08x}", *effects, *["trap"] * trapped])
