"""What a job depended on, and whether all of that is still the same."""
