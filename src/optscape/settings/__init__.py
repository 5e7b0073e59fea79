"""The config's typed sections."""
