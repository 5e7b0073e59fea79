"""The table of the networks' true geometry."""

import pandas as pd

from optscape.arrays import Result
from optscape.report.latex import Table

HEADINGS = {
    "seed": "Seed",
    "epoch": "Epoch",
    "distance": "Distance",
    "cosine": "Cosine",
    "aiming": r"Aiming $\mu$",
    "least_aiming": r"Least $\mu$",
    "least_aiming_distance": "at distance",
    "smallest_normal_eigenvalue": r"$\lambda_{\min}^{\perp}$",
    "largest_eigenvalue": r"$\lambda_{\max}$",
    "theorem11_from_epoch": r"$\varepsilon\le\sqrt{\mu/\eta}$ from epoch",
}


def network_geometry(networks: list[Result]) -> Table:
    """One row a network, at its last checkpoint that rounding leaves measurable, with the least μ of any point."""
    data = pd.concat(network["summary"] for network in networks)
    headings = {name: heading for name, heading in HEADINGS.items() if name in data}
    if data.step_size.isna().all():
        del headings["theorem11_from_epoch"]
    return Table(data, headings | ({"failure": "Projection"} if (data.failure != "").any() else {}))
