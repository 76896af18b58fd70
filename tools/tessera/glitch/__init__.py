"""Checks of the masked gadgets as gates. docs/results/proofs.md has the model."""
