"""The outside tools: make, the cross compiler, Yosys and its cell library."""
