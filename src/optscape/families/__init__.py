"""Families of problems for `optscape.refute`. Every member of one provably lies in the class that it is named for."""

from optscape.families.classes import aiming, pl, smooth_convex, strongly_convex
from optscape.families.family import Family

__all__ = ["Family", "aiming", "pl", "smooth_convex", "strongly_convex"]
