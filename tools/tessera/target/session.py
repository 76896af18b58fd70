"""Runs an implementation's operations on a board and checks what they return."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Self

import numpy as np

from tessera.boards import DEFAULT_CYCLE_LIMIT, Board
from tessera.firmware import images
from tessera.firmware.description import describe_failure
from tessera.firmware.disassembly import REGISTERS
from tessera.firmware.implementation import Implementation
from tessera.firmware.inputs import build_identified
from tessera.firmware.layout import USUAL_ARENA, Layout, arena_for
from tessera.firmware.shares import scheme
from tessera.serial.link import SerialLink
from tessera.simulator.contents import Contents
from tessera.simulator.link import SimulatorLink
from tessera.spec import Call, Operation, Values, Word
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.target.fence import Fence
from tessera.target.harness import Harness, Measurement
from tessera.toolchain import rtl, yosys


class WrongAnswerError(TesseraError):
    """The target ran to the end, and its output is not the expected one."""


def compare(expected: Values, actual: Values) -> None:
    """Check every output, and the returned value if one is expected."""
    for name in sorted({*expected, *actual} - ({"result"} - set(expected))):
        if name not in expected or name not in actual:
            raise TesseraError(
                f"the model and the operation disagree on whether {name} is an output"
            )
        if not isinstance(expected[name], bytes | bytearray | Integral):
            kind = type(expected[name]).__name__
            raise TesseraError(f"the model must return {name} as bytes, not as {kind}")
        if actual[name] != expected[name]:
            got, wanted = (
                v.hex() or "empty" if isinstance(v, bytes) else v
                for v in (actual[name], expected[name])
            )
            raise WrongAnswerError(f"{name} is {got} but should be {wanted}")


def in_lane(values: Values, lane: int, lanes: int) -> Values:
    """Cut one lane's item out of each buffer."""
    return {
        name: v[len(v) * lane // lanes : len(v) * (lane + 1) // lanes]
        if isinstance(v, bytes)
        else v
        for name, v in values.items()
    }


def wrong_lanes(expected: Values, actual: Values, lanes: int) -> dict[int, str]:
    """Compare lane by lane, and say what is wrong in each that differs."""
    wrong = {}
    for lane in range(lanes):
        try:
            compare(in_lane(expected, lane, lanes), in_lane(actual, lane, lanes))
        except WrongAnswerError as error:
            wrong[lane] = f"in lane {lane}, {error}" if lanes > 1 else str(error)
    return wrong


def host_call(
    implementation: Implementation, code: Callable[..., Values], inputs: Values
) -> Values:
    """Run a function of the cipher's description, which may be a user's."""
    try:
        return dict(code(**inputs))
    except Exception as error:
        raise describe_failure(implementation.folder.parent, error) from error


def draw_inputs(
    implementation: Implementation, operation: Operation, rng: np.random.Generator, **given: object
) -> Values:
    """Choose at random whatever inputs are not given."""
    values: Values = {
        **{each.name: rng.bytes(each.size) for each in operation.inputs},
        **{each.name: each.default for each in operation.arguments if isinstance(each, Word)},
        **given,
    }
    return prepared(implementation, operation, values)


def prepared(implementation: Implementation, operation: Operation, values: Values) -> Values:
    """Bring inputs into the range of their sharings, and let the operation make them meaningful."""
    legal = {
        each.name: scheme(each.sharing).legal(np.frombuffer(values[each.name], np.uint8)).tobytes()
        for each in operation.inputs
    }
    values = {**values, **legal}
    if operation.prepare:
        return {**values, **host_call(implementation, operation.prepare, values)}
    return values


class Session:
    """An implementation that is running in the harness on a board. `with` frees its port.

    `longest_call` and `random_words` cover all the calls so far. `last_run` has the simulator's
    cycles for the last run, with those of the harness.
    """

    def __init__(self, board: Board, implementation: Implementation) -> None:
        self.implementation = implementation
        if board.core and implementation.config != "default":
            soc = f"our {implementation.config} SoC"
            raise TesseraError(f"{implementation.name} needs {soc}, not {board.core.name}")
        limits = [operation.cycle_limit for operation in implementation.cipher.operations]
        self._board = replace(board, cycle_limit=max([board.cycle_limit, *limits]))
        self.rng = np.random.default_rng(board.seed)
        self.longest_call = self.last_run = self.random_words = 0
        self.simulated = board.simulated
        sizes = []
        for operation in implementation.cipher.operations:
            with self._naming(operation):
                sizes.append(arena_for(Layout(operation, implementation.shares).size))
        self._start(max(sizes, default=USUAL_ARENA))

    def _start(self, arena_bytes: int) -> None:
        board, implementation, self._arena_bytes = self._board, self.implementation, arena_bytes
        tools = ["numpy", yosys.YOSYS, *(["verilator"] if board.simulated else [])]
        self.image, self.identity = build_identified(
            board.build, implementation, tools, board.target, arena_bytes
        )
        connect = SimulatorLink if board.simulated else SerialLink
        self._link = link = connect(board, self.image, implementation.config)
        self.harness, self.config, self.emulated = Harness(link), link.config, link.emulated
        self.masks_switch = link.evaluation
        self._arena = link if isinstance(link, SimulatorLink) else self.harness
        compiled = images.compiler_flags(self.image), images.other_compilers(self.image)
        self.origin = board.origin(self.config, *compiled)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._link.close()

    @property
    def draws_no_masks(self) -> bool:
        """Whether a user's masked code has so far taken nothing from the generator."""
        mine = self.implementation
        masked = mine.shares > 1 and not (mine.built_in or mine.protection)
        return masked and not self.random_words

    def tested(self, operation: Operation) -> str:
        """Name what a campaign tests: the program, its calls and what its model answers."""
        inputs = draw_inputs(self.implementation, operation, np.random.default_rng(0))
        layout = Layout(operation, self.implementation.shares, inputs)
        arrays = {
            each.name: np.frombuffer(inputs[each.name], np.uint8) for each in operation.inputs
        }
        stored = layout.share(arrays, np.random.default_rng(0)).tobytes()
        return fingerprint(
            *(self.image.memory, layout.calls(self.image), self.implementation.shares, stored),
            *(operation.inputs, inputs, host_call(self.implementation, operation.model, inputs)),
        )

    def checkpoint_key(self, operation: Operation) -> str:
        """Name all that a campaign's batches depend on: any edit of the model voids them."""
        # A simulator that was built since the identity was taken has the RTL of now.
        soc = core.digest if (core := self._board.core) else rtl.config(self.config).parameters
        platform = rtl.digest(), soc, self.identity.conditions
        return fingerprint(self.tested(operation), self.identity.data, platform, self._board.seed)

    def check(
        self,
        operation: Operation,
        inputs: Values,
        expected: Values | None = None,
        *,
        skew: int = 0,
    ) -> Measurement:
        """Run an operation on fresh shares, compare it with `expected` or else the host model,
        and only then return the measurement of its own call."""
        with self._naming(operation):
            if expected is None:
                expected = host_call(self.implementation, operation.model, inputs)
        actual, measured = self.run(operation, inputs, skew=skew)
        with self._naming(operation):
            for complaint in wrong_lanes(expected, actual, operation.lanes).values():
                raise WrongAnswerError(complaint)
        return measured

    def run(
        self, operation: Operation, inputs: Values, *, skew: int = 0
    ) -> tuple[Values, Measurement]:
        """Run an operation on fresh shares, and return its outputs for the caller to verify."""
        with self._naming(operation):
            layout = Layout(operation, self.implementation.shares, inputs, skew)
            if layout.size > self._arena_bytes:
                self._link.close()
                self._start(arena_for(layout.size))
            # The outputs start as noise, so an earlier answer cannot pass for this one.
            before = self.rng.integers(0, 256, layout.size, np.uint8)
            arrays = {i.name: np.frombuffer(inputs[i.name], np.uint8) for i in operation.inputs}
            layout.fill(before, arrays, self.rng)

            for part in layout.visible():
                self._arena.write(part.start, before[part].tobytes())
            link = self._link
            fence = (
                Fence(link, layout, self._arena_bytes) if isinstance(link, SimulatorLink) else None
            )
            measurements = self.harness.call(layout.calls(self.image))
            if fence:
                self.last_run = fence.cycles
                fence.check(self.harness, max(each.stack_bytes for each in measurements))
            self.random_words += sum(each.random_words for each in measurements)
            self.longest_call = max(self.longest_call, *(each.cycles for each in measurements))
            after = before.copy()
            for part in layout.visible():
                after[part] = np.frombuffer(
                    self._arena.read(part.start, part.stop - part.start), np.uint8
                )

            for call, measurement in zip(operation.calls, measurements, strict=True):
                if lost := [r for n, r in enumerate(REGISTERS) if measurement.clobbered >> n & 1]:
                    raise TesseraError(f"{call.function} did not preserve {', '.join(lost)}")
            measured = measurements[len(operation.before)]
            if self.implementation.protection:
                for call, measurement in zip(operation.calls, measurements, strict=True):
                    if measurement.result:
                        raise WrongAnswerError(f"{call.function} returned {measurement.result}")
            return {**layout.outputs(before, after), "result": measured.result}, measured

    @contextmanager
    def impatient(self, cycles: int) -> Iterator[None]:
        """Have the simulator give up on a run sooner."""
        link = self._link
        if not isinstance(link, SimulatorLink) or self._board.cycle_limit != DEFAULT_CYCLE_LIMIT:
            yield
            return
        link.cycle_limit = min(cycles, DEFAULT_CYCLE_LIMIT)
        try:
            yield
        finally:
            link.cycle_limit = DEFAULT_CYCLE_LIMIT

    def watch(self, operation: Operation) -> list[Contents]:
        """Return a list that the next run fills with the SoC's contents before and after the
        operation's own call. On a board or another core it stays empty."""
        link = self._link
        if isinstance(link, SimulatorLink) and not self._board.core:
            return link.watch(len(operation.before))
        return []

    def profile(self, operation: Operation) -> dict[int, list[int]]:
        """Return a dictionary that the next run fills with the profile of the operation's call."""
        assert isinstance(self._link, SimulatorLink)
        return self._link.profile(len(operation.before))

    def time_in_place(self, operation: Operation, inputs: Values, call: Call) -> Measurement:
        """Measure another call in the place of an operation's own, on the buffers that `check`
        left. Nothing is verified."""
        with self._naming(operation):
            layout = Layout(replace(operation, call=call), self.implementation.shares, inputs, 0)
            return self.harness.call(layout.calls(self.image))[len(operation.before)]

    @contextmanager
    def _naming(self, operation: Operation) -> Iterator[None]:
        try:
            yield
        except TesseraError as error:
            raise type(error)(f"{self.implementation.name} {operation.name}: {error}") from error
