"""Builds a board's bitstream, and loads it."""
