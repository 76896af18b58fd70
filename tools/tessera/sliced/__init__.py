"""The variants that the bitslice compiler makes from a cipher's `circuit.v`."""
