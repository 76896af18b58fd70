"""Programs so small that the outcome of each fault can be worked out by hand."""

from pathlib import Path

import numpy as np

from tessera.faults.campaign import FaultCampaign
from tessera.faults.outcomes import FaultOutcome
from tessera.faults.soc import runs_of
from tessera.simulator.loading import KEPT
from tests.support.helpers import write_files

# A program has `out` at a0 and the word `x` at a1, and returns 0 unless it has seen a fault.
DESCRIPTION = """
    from tessera.spec import Call, Cipher, Input, Operation, Output
    call = Call("tiny", [Output("out", 4 * {words}), Input("x", 4)])
    def model(x):
        x = int.from_bytes(x, "little")
        words = [(word % 2**32).to_bytes(4, "little") for word in [{model}]]
        return {{"out": b"".join(words), "result": 0}}
    CIPHER = Cipher([Operation("run", call, model, bytes=4)])
"""
FRAME = (
    '.include "function.inc"\n.include "xmask.inc"\nfunction tiny\n{}\nunimp\nend_function tiny\n'
)
RETURN = "\nli a0, 0\nret"


def write_program(folder, body, model="x"):
    description = DESCRIPTION.format(words=model.count(",") + 1, model=model)
    return write_files(folder / "tiny", {"cipher.py": description, "plain/t.S": FRAME.format(body)})


def text_at(source):
    path, number = source.rsplit(":", 1)
    return Path(path).read_text().splitlines()[int(number) - 1].strip()


def lines(reference):
    """The source line of each instruction that ran."""
    pcs = reference.history.pc.tolist()
    places = reference.image.locate(pcs)
    return [text_at(places[pc].source) for pc in pcs]


def inject(reference, faults):
    """Return for each fault the ending, the outcome and the output words."""
    runs = runs_of([each.pokes for each in faults], [each.span for each in faults])
    found = reference.job()(reference.timed(runs), KEPT)
    ends, stored, which = found["outcomes"], reference.outputs(found), np.zeros(len(faults), int)
    outcomes = reference.judge.classify(ends, stored, [reference.expected], which)
    words = stored.view(np.uint32).tolist()
    return list(zip(ends["ending"].tolist(), map(FaultOutcome, outcomes), words, strict=True))


def every_fault(reference, model, injections=None, window=None):
    campaign = FaultCampaign.of(reference, model, injections, window)
    return list(map(campaign.fault, range(len(campaign))))


def injected(reference, model, injections=None):
    """Return each fault of a campaign with its ending, its outcome and its output words."""
    faults = every_fault(reference, model, injections)
    return [(fault, *run) for fault, run in zip(faults, inject(reference, faults), strict=True)]


LOCKSTEP = '#define LOCKSTEP_HARTS 2\n#include "lockstep.h"\n'
