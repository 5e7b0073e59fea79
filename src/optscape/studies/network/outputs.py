"""What this kind of study writes: each figure with its function in `plots` and its caption, and the tables."""

from collections.abc import Collection

FIGURES = {
    "training": (
        "training",
        "The training loss, and a second training with the momentum that the measured aiming constant prescribes, if "
        "there is one. Without training, the network's outputs against their targets.",
    ),
    "checkpoints": (
        "checkpoints",
        "At each checkpoint: the loss, the sharpness beside the optimiser's stability threshold if that is known, the "
        "negative curvature, and how well the gradient aims.",
    ),
    "noise": (
        "noise",
        "The variance of a mini-batch's gradient at each checkpoint, and the fitted bound σₐ² + σₘ²‖∇f‖².",
    ),
    "path": (
        "path",
        "The checkpoints on the plane of their two principal directions, through the last one. The colours show the "
        "loss on that plane. The checkpoints lie off it, so their own losses differ.",
    ),
    "landscape": (
        "landscape",
        "The loss along the unit gradient, its second difference "
        "and, at a minimiser, the Nesterov paper's aiming estimate.",
    ),
    "geometry": ("geometry", "The aiming constant towards the nearest weights that fit the data exactly."),
    "spectrum": ("spectrum", "The Hessian's eigenvalues. Their density has a 95% band over the random probes."),
    "layers": (
        "layers",
        "The eigenvalues of each layer's own block of the Hessian, and its trace with a 95% interval.",
    ),
    "surfaces": ("surfaces", "The loss on lines and planes. Random directions are filter-normalised."),
}
TABLES = ("geometry", "checkpoints", "layers")
EXTRAS = {"weights.npz": "optscape.studies.network.tables:weights"}
UPGRADE = "optscape.studies.network.released:upgraded"
FEWEST_CHECKPOINTS = {"checkpoints": 2, "noise": 2, "path": 3}


def omitted_outputs(parts: Collection[str], trained: bool, count: int) -> list[str]:
    """The outputs that would be empty, for these parts and so many checkpoints."""
    shown = {part for part in parts if count >= FEWEST_CHECKPOINTS.get(part, 0)}
    return sorted({*FIGURES, *EXTRAS} - shown - ({"training", *EXTRAS} if trained else set()))


def kept_checkpoints(epochs: int) -> int:
    """At least so many, by a training of ours: its start, its tenth epoch and its end."""
    return len({0, min(epochs, 10), epochs})
