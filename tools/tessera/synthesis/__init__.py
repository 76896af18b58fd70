"""Area in standard cells, and size and speed on an FPGA. docs/results/area.md has the method."""
