"""The study of step sizes on a user's data: `sweep`."""
