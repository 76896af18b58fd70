"""Fault campaigns: where each model strikes, the runs on the RTL, and their outcomes."""
