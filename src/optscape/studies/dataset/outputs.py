"""What this kind of study writes: each figure with its function in `plots` and its caption, and the tables."""

FIGURES = {
    "step_sizes": (
        "schedules",
        "Moving means of the average over seeds, with 95% bands. All schedules see the same samples.",
    ),
    "curvature_profile": ("curvature", "δ(ε), a lower bound, and its slope."),
    "robustness": (
        "readings",
        "Whether the best schedule stays best under other readings. Each cell names that reading's best.",
    ),
}
TABLES = ("ranking",)
