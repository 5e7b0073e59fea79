"""What this kind of study writes: each figure with its function in `plots` and its caption, and the tables."""

FIGURES = {
    "step_sizes": (
        "schedules",
        "Moving means of the average over seeds, with 95% bands. All schedules see the same samples.",
    ),
    "curvature_profile": (
        "curvature",
        "The largest squared distance δ(ε) from the minimiser that was found within a gap ε, and the curvature h.",
    ),
    "robustness": (
        "variants",
        "Whether the best schedule stays best under other variants. Each cell names that variant's leader.",
    ),
}
TABLES = ("ranking",)
UPGRADE = "optscape.studies.dataset.released:upgraded"
