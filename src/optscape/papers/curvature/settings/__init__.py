"""The paper's typed settings."""
