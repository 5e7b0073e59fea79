"""What this kind of study writes: each figure with its function in `plots` and its caption, and the tables."""

FIGURES = {
    "convergence": (
        "convergence",
        "The training objective on all rows with the chosen settings: its mean over the seeds, with a 95% band "
        "that ends at the lowest seed. A gap that is lost in rounding is drawn at that level.",
    ),
    "sensitivity": (
        "sensitivity",
        "The objective at the end of the budget on the tuning seeds, for each tuned setting. A ring marks the choice, "
        "and a cross at the top a value that ended off the scale or diverged. "
        "A searched step size is refined only beside the best value of a list, so the other values can look too bad.",
    ),
    "held_out": ("held_out", "The accuracy, or else the loss, on the held-out rows. They play no part in the tuning."),
    "paths": ("paths", "The first seed's paths over the contours of f. A square marks the start, and a dot each end."),
    "performance_profile": (
        "performance_profile",
        "The share of all problems and seeds that a method solves within a multiple of the fewest calls needed.",
    ),
    "seconds": ("seconds", "The training objective against measured time."),
}
MEASURED = ("seconds",)
"""These figures differ from build to build, so the page leaves them out."""
TABLES = ("ranking",)
EXTRAS = {
    "trials.csv": "optscape.studies.comparison.tables:trials",
    "numbers.tex": "optscape.studies.comparison.tables:macros",
}
