"""The papers' statements as checks: hypotheses, bounds, Lyapunov functions and exact moments."""
