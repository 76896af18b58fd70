"""Finds an implementation, builds it, and lays out its calls."""
