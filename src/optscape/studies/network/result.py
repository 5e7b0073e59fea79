"""What a probe has found."""

import math
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import pandas as pd

from optscape.arrays import Result, Tree

if TYPE_CHECKING:
    from optscape.studies.network.scaling import Scaling


@dataclass(frozen=True, kw_only=True)
class NetworkProbe:
    """The result of `probe` and `probe_network`. A part that was not asked for is empty.

    Attributes:
        loss: The loss in words.
        final_loss: Its value at the last weights, which are `weights`.
        notes: What was left out or changed, and why.
        survey: The tables `spectrum`, `eigenvalues`, `density`, `lines` and `planes`, at the last weights.
        layers: The tables `spectrum` and `density`, by layer.
        line: The loss along the gradient, as from `probe_line`.
        checkpoints: One row for each checkpoint, with its loss, eigenvalues, noise and aiming.
        path: The `checkpoints` on the `plane` of their principal directions.
        noise: The `batch_size`, and the fitted σₐ and σₘ as `additive` and `multiplicative`.
        theory: The constants of Theorem 15, whether its `hypotheses` hold, and its `prescription`.
        buffers: The names of the arrays that were held fixed.
        step_size: The one at which the theorems were judged, and NaN if they were not.
        curve: The losses along a training of `probe_network`. `fit` has its outputs, and `geometry` the projections
            onto the nearest minimisers. Where `scaling` is not None, it standardised the data by that.
    """

    loss: str
    final_loss: float
    notes: list[str]
    parameters: int
    rows: int
    step_size: float = math.nan
    omitted: list[str] = field(default_factory=list, repr=False)
    weights: Tree = field(repr=False)
    survey: Result = field(default_factory=dict, repr=False)
    layers: Result = field(default_factory=dict, repr=False)
    line: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    checkpoints: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    path: Result = field(default_factory=dict, repr=False)
    noise: dict[str, float] = field(default_factory=dict, repr=False)
    theory: dict[str, Any] = field(default_factory=dict, repr=False)
    buffers: list[str] = field(default_factory=list, repr=False)
    curve: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    fit: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    geometry: Result = field(default_factory=dict, repr=False)
    scaling: "Scaling | None" = field(default=None, repr=False)
    saved: Result = field(default_factory=dict, repr=False)
    """The arrays of weights.npz."""

    def plot(self, panel: str, axes: Any = None) -> Any:
        """Draw one panel on your own matplotlib axes, or on the current ones, and return those.

        Args:
            panel: ``density``, ``layers``, ``lines``, ``eigenvector_plane``, ``random_plane``, ``landscape``,
                ``loss``, ``sharpness``, ``negative_curvature``, ``aiming``, ``noise`` or ``path``.
            axes: Where to draw.
        """
        return resolve_name("optscape.studies.network.panels:draw")(self.tables(), panel, axes)

    def tables(self) -> Result:
        """The `summary`, which is also summary.json, and every table by name."""
        tables = {"curve": self.curve, "line": self.line, "fit": self.fit, "checkpoints": self.checkpoints}
        parts = {"survey": self.survey, "geometry": self.geometry, "layers": self.layers, "path": self.path}
        nested = {
            f"{part}.{name}": item
            for part, items in (parts | {"weights": self.saved}).items()
            for name, item in items.items()
        }
        return {"summary": self._summary(), "omitted": self.omitted, **tables, **nested}

    def _summary(self) -> dict[str, Any]:
        trained = not self.curve.empty
        return {
            "kind": "network",
            "loss": self.loss,
            "rows": self.rows,
            "parameters": self.parameters,
            "epochs": len(self.curve) - trained,
            "final_loss": self.final_loss,
            "notes": self.notes,
            **(self.survey["spectrum"].to_dict("records")[0] if self.survey else {}),
            "top_eigenvalues": self.survey["eigenvalues"].to_dict("records") if self.survey else [],
            "layers": self.layers["spectrum"].to_dict("records") if self.layers else [],
            "checkpoints": self.checkpoints.to_dict("records"),
            "noise": self.noise or None,
            "theory": self.theory or None,
            "geometry": self.geometry["summary"].to_dict("records")[0] if self.geometry else None,
            "step_size": self.step_size,
            "prescribed_momentum": self.curve.prescribed_momentum.iloc[0] if trained else math.nan,
            "prescribed_final_loss": self.curve.prescribed_loss.iloc[-1] if trained else math.nan,
            "rounding_loss": 1e-26 * (self.fit.target**2).mean() if trained else math.nan,
            "buffers": self.buffers,
            "standardised": self.scaling.changed if self.scaling else [],
        }
