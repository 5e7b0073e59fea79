"""What the Nesterov paper says about smoothness and domains, which no cloud of values and gradients can show."""

from collections.abc import Callable

import numpy as np

from optscape.arrays import Floats
from optscape.checks.check import Check, all_of, fact, unmet
from optscape.papers.nesterov.lemmas.landscape_lemmas import lemma24_star_shaped, quasar_constant
from optscape.theory.problem import Sample

MOST_CENTRES = 100
"""Each minimiser that is tried as the centre of a star costs one pass over the cloud."""


def has_no_kink(along: Callable[[Floats], Floats]) -> Check:
    """A Lipschitz derivative keeps the second differences at t = 0 bounded. At a kink they grow like 1/h."""
    wide, narrow = (abs(np.diff(along(np.array([-h, 0, h])), 2).item()) / h**2 for h in (1e-2, 1e-4))
    detail = f"the second difference is {wide:.3g} at the spacing 0.01, and {narrow:.3g} at 0.0001"
    return fact(narrow <= 2 * wide, detail, narrow)


def lemma24_on_a_slit_plane(sample: Sample, tip: float, every: bool = False) -> Check:
    """Lemma 24 (6) on the plane without the ray {(t, 0): t ≥ tip}.

    The print asks that this domain is star-shaped about one minimiser, here the one nearest to the first point. The
    correction asks it of `every` minimiser.
    """
    centres = sample.nearest[: MOST_CENTRES if every else 1]
    star_shaped = not any(_meet_the_slit(centre, sample.points, tip).any() for centre in centres)
    cut = _meet_the_slit(sample.nearest, np.roll(sample.nearest, 1, axis=0), tip)
    return unmet({f"a domain that is star-shaped about {'every' if every else 'a'} minimiser": star_shaped}) or all_of(
        lemma24_star_shaped(sample, quasar_constant(sample)),
        fact(not cut.any(), f"{cut.sum()} of {len(cut)} segments between minimisers leave the domain", cut.sum()),
    )


def _meet_the_slit(starts: Floats, ends: Floats, tip: float) -> np.ndarray:
    (x, y), (u, v) = starts.T, ends.T
    with np.errstate(all="ignore"):
        return np.asarray((y * v < 0) & ((u * y - x * v) / (y - v) >= tip))
