"""Calls the ARX element's driver on the simulator, through arx_jobs.c."""

import struct
from dataclasses import replace
from enum import IntEnum
from pathlib import Path
from types import SimpleNamespace

from tessera.elf import RAM_BASE
from tessera.firmware.images import build_program
from tessera.simulator.soc import Simulator, Stop

Call = IntEnum(
    "Call",
    "PRESENT RESET LOAD START WAIT RUN OPEN FEED STOPPED_AT PUT GET COPY PEEK POKE POKE_BYTE "
    "POKE_HALF FILL START_AND_LOAD STATUS_AFTER_36",
)
JOBS, HEAP, JOB = 0x4000, 0x8000, struct.Struct("<5I")
DATA = struct.Struct("<128Q")


class Words(tuple):
    """An argument that is put in RAM and passed by its address. Equal ones have one address."""


def program(words):
    return Words((len(words), *words))


class Bench:
    def __init__(self, board, library):
        self.library = library
        self.program = build_program(board.build, Path(__file__).with_name("arx_jobs.c"))
        assert len(self.program.memory) <= JOBS

    def simulate(self, jobs, heap=b""):
        table, heap, places = b"", bytearray(heap), {}
        for job in [*jobs, ()]:
            for words in job:
                if isinstance(words, Words) and words not in places:
                    places[words] = RAM_BASE + HEAP + len(heap)
                    heap += struct.pack(f"<{len(words)}I", *words)
            table += JOB.pack(*[places.get(each, each) for each in (*job, *[0] * 5)[:5]])
        assert len(table) <= HEAP - JOBS
        memory = (self.program.memory.ljust(JOBS, b"\0") + table).ljust(HEAP, b"\0") + heap
        simulator = Simulator(self.library, replace(self.program, memory=bytes(memory)), 0)
        assert simulator.run(1_000_000) is Stop.EXITED
        return simulator

    def run(self, jobs, data):
        """Return each job's result, and what the jobs have made of the data memory."""
        put, get = ((call, RAM_BASE + HEAP, 0, len(data)) for call in (Call.PUT, Call.GET))
        simulator = self.simulate([put, *jobs, get], DATA.pack(*data))
        assert simulator.exit_code == 0, simulator.receive()
        done = list(
            JOB.iter_unpack(simulator.peek(RAM_BASE + JOBS + JOB.size, JOB.size * len(jobs)))
        )
        return SimpleNamespace(
            results=[job[4] for job in done],
            data=list(DATA.unpack(simulator.peek(RAM_BASE + HEAP, DATA.size))),
        )
