"""The summary as labelled lines, for the terminal and the report."""

from collections.abc import Iterator
from typing import Any

from optscape.report.sections import Line


def lines(summary: dict[str, Any]) -> Iterator[Line]:
    yield "parameters", f"{summary['parameters']:,}"
    yield "loss", f"{summary['final_loss']:.4g} after {summary['epochs']} epochs"
    for side in ("largest", "least"):
        yield f"{side} eigenvalue", f"{summary[f'{side}_eigenvalue']:.6g} (residual {summary[f'{side}_residual']:.1e})"
    yield "trace", f"{summary['trace']:.4g} ({summary['trace_low']:.4g} to {summary['trace_high']:.4g})"
    if (geometry := summary["geometry"]) and not geometry["failure"]:
        yield (
            "nearest minimiser",
            f"at distance {geometry['distance']:.3g} from the weights of epoch {geometry['epoch']}",
        )
        yield (
            "aiming μ",
            f"{geometry['aiming']:.4g}; the least normal eigenvalue is {geometry['smallest_normal_eigenvalue']:.4g}",
        )
        yield "gradient as a proxy", f"cosine {geometry['cosine']:.4f}"
        since = geometry["theorem11_from_epoch"]
        yield (
            "Theorem 11's ε ≤ √(μ/η)",
            f"holds at the checkpoints from epoch {since:.0f} on" if since >= 0 else "fails",
        )
    if summary["prescribed_momentum"] >= 0:
        yield "prescribed momentum", f"{summary['prescribed_momentum']:.6g}"
