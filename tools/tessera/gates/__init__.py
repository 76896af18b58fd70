"""Runs a program on the synthesised SoC, for many traces at once."""
