"""Maps the outcomes of a campaign over time."""

from pathlib import Path

import numpy as np

from tessera.faults.campaign import FaultCampaign, Tally
from tessera.faults.outcomes import FaultOutcome
from tessera.support.plots import drawing

_BINS = 120
_STYLES = {
    FaultOutcome.UNDETECTED_WRONG: ("undetected wrong", "tab:red"),
    FaultOutcome.CRASHED: ("crashed", "tab:orange"),
    FaultOutcome.DETECTED_CHANGED: ("detected, output withheld or changed", "tab:blue"),
    FaultOutcome.DETECTED_UNCHANGED: ("detected, output right", "tab:cyan"),
    FaultOutcome.NO_EFFECT: ("no effect", "0.8"),
}


def plot_outcomes(path: Path, campaign: FaultCampaign, tally: Tally) -> None:
    """Stack the outcomes of each stretch of cycles. A cross marks every undetected wrong output."""
    reference = campaign.reference
    cycles = reference.history.retired[campaign.model.instructions(campaign.places)]
    outcomes = np.minimum(tally.runs["outcome"], int(FaultOutcome.UNDETECTED_WRONG))
    width = reference.cycles // _BINS + 1
    edges = np.arange(0, reference.cycles + width, width)
    with drawing(path, 11, 4) as figure:
        panel = figure.subplots()
        labels, colours = zip(*_STYLES.values(), strict=True)
        groups = [cycles[outcomes == outcome] for outcome in _STYLES]
        counts = [np.histogram(each, edges)[0] for each in groups]
        bins, starts = edges.tolist(), [edges[:-1]] * len(counts)
        panel.hist(starts, bins, weights=counts, stacked=True, color=colours, label=labels)
        wrong = np.unique(groups[0])
        panel.plot(wrong, np.zeros(len(wrong)), "x", color="darkred", clip_on=False, markersize=4)
        panel.set(xlabel="cycle after the trigger", ylabel="injections", xlim=(0, edges[-1]))
        panel.set_title(campaign.title)
        figure.legend(loc="outside lower center", ncols=len(_STYLES), frameon=False)
