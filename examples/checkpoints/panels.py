"""Four panels of a probe on a figure of one's own. It draws the picture in docs/probe.md, as panels.png."""

from pathlib import Path

import matplotlib.pyplot as plt
from model import Network, digits

import optscape

loss = optscape.NetworkLoss(Network(), "cross_entropy", digits())
found = optscape.probe(loss, Path(__file__).with_name("saved"), parts=["checkpoints", "path", "spectrum", "noise"])
figure, axes = plt.subplots(2, 2, figsize=(9, 6.4), layout="constrained")
for panel, ax in zip(["sharpness", "path", "density", "noise"], axes.flat, strict=True):
    found.plot(panel, ax)
    if panel != "density":
        ax.legend(loc="center right" if panel == "sharpness" else "lower right")
figure.savefig("panels.png", dpi=100)
