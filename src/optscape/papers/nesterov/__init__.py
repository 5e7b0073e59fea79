"""Nesterov acceleration in benignly non-convex landscapes. Its rules are in workflow/nesterov."""
