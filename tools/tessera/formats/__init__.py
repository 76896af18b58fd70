"""The files that users bring and keep: known answers and power traces."""
