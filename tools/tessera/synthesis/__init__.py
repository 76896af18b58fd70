"""Area in standard cells, and size and speed on an FPGA. docs/synthesis.md has the method."""
