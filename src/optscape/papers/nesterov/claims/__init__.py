"""The claims that rest on the experiments' tables."""
