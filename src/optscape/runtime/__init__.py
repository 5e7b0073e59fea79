"""How code runs: precision, device, threads, compilation and progress."""
