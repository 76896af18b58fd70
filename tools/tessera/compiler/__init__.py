"""The bitslice compiler: from synchronous Verilog to masked, redundant assembly."""
