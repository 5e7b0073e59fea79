"""Estimators of a landscape's shape."""
