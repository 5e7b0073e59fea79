"""What this kind of study writes: each figure with its function in `plots` and its caption, and the tables."""

FIGURES = {
    "convergence": (
        "convergence",
        "The prescribed methods against their bounds, with 95% bands over the noisy runs. "
        "Each noise has its own settings, which the table of checks lists.",
    ),
    "geometry": (
        "geometry",
        "The first sample of the region, against the distance from the minimisers, "
        "and the worst value that refining it found.",
    ),
}
TABLES = ("constants", "prescription", "checks")
UPGRADE = "optscape.studies.function.released:upgraded"
