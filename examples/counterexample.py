"""Refute a bound that every convex quadratic obeys, and draw the counterexample as counterexample.png."""

import matplotlib.pyplot as plt
import numpy as np

import optscape
from optscape import families


def claim(run):
    return run.gaps[10], run.distances[0] ** 2 / 50


method = optscape.GradientDescent(step_size=1.0)
family = families.smooth_convex(smoothness=1.0, dimensions=1, distances=(1, 1))
found = optscape.refute(claim, method, family, steps=10)
print(found.outcome, round(found.ratio, 2))

path = optscape.run(found.objective, method, found.start, steps=10)
line = np.linspace(0, 1, 200)
heights = optscape.loss_slice(found.objective, 0 * found.start, [found.start], line)

figure, (shape, descent) = plt.subplots(1, 2, figsize=(6.75, 2.4), layout="constrained")
shape.plot(line, heights)
shape.set(xlabel="distance from the minimiser", ylabel="$f - f^*$", title="the function that was found")
descent.plot(path.steps, path.values, "o-", label="gradient descent")
descent.plot(10, 1 / 50, "_", color="black", markersize=14, label="the claimed bound")
descent.set(xlabel="step", ylabel="$f - f^*$", ylim=0, title="its run")
descent.legend(loc="lower left")
figure.savefig("counterexample.png", dpi=150)
