"""Repeats the measurements behind the manual, and rewrites its tables."""
