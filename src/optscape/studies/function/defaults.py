"""The defaults of the checked runs. This module imports nothing, so that the command's help can quote them."""

FEW_DIMENSIONS = 50
MOST_STEPS, MOST_STEPS_IN_MANY_DIMENSIONS = 2000, 200
RUNS, RUNS_IN_MANY_DIMENSIONS = 200, 30
MULTIPLICATIVE = 1.0
SEED = 0
