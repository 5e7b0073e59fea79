"""The keys of config.yaml, with their types. A wrong or misspelt one stops the build before any job."""

from optscape.settings import Count, Fraction, List, Positive, Section


class Race(Section):
    mu: Fraction
    noise: Positive
    steps: Count
    early_step: Count
    seeds: Count


class Settings(Section):
    race: Race
    other_noises: List[Positive]
