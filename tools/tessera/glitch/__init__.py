"""Checks of the masked gadgets as gates. docs/glitches.md has the model."""
