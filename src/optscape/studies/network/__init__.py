"""The study of a user's network: `probe`."""
