"""Runs programs and operations on the simulator or on a board, behind one protocol."""
