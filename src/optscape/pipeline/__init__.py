"""The cache, result files, and the entry point of a job."""
