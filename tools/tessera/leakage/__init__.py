"""Does it leak? Verdicts on simulated and on recorded traces, and key recovery."""
