"""Rewrites the assembly of a masked variant until it no longer leaks."""
