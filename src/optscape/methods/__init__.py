"""Update rules, schedules, noise, and the loops that run them."""
