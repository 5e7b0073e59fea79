"""Tables in, verdicts out."""
