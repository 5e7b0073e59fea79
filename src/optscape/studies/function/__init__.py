"""The study of a user's function: `diagnose`."""
