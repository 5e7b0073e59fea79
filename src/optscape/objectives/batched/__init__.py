"""A network's loss over batches of data, computed by PyTorch or by JAX."""
