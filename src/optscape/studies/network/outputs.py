"""What this kind of study writes: each figure with its function in `plots` and its caption, and the tables."""

FIGURES = {
    "training": (
        "training",
        "The training loss, and a second training with the momentum "
        "that the measured aiming constant prescribes, if there is one. "
        "Without training, the network's outputs against their targets.",
    ),
    "landscape": (
        "landscape",
        "The loss along the unit gradient, its second difference "
        "and, at a minimiser, the Nesterov paper's aiming estimate.",
    ),
    "geometry": ("geometry", "The aiming constant towards the nearest weights that fit the data exactly."),
    "spectrum": ("spectrum", "The Hessian's eigenvalues. Their density has a 95% band over the random probes."),
    "surfaces": ("surfaces", "The loss on lines and planes. Random directions are filter-normalised."),
}
TABLES = ("geometry",)
EXTRAS = {"weights.npz": "optscape.studies.network.tables:weights"}
