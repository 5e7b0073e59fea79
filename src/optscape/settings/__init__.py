"""Typed settings. A paper declares its own as `Section`s, whose fields may have these types or any other."""

from optscape.settings.base import Count, Fraction, List, NonNegative, Positive, Real, Section, Several, Whole

__all__ = ["Count", "Fraction", "List", "NonNegative", "Positive", "Real", "Section", "Several", "Whole"]
