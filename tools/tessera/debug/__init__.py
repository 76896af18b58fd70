"""Debugs a program with OpenOCD and GDB."""
