# Builds the sources that random_circuits.py has written in the current directory.

OUTPUT := random_circuits
TOP := top
DESIGN := top.sv
VERILATOR_FLAGS := -Wno-lint -Wno-style -Wno-UNOPTFLAT
HARNESS := main.cpp

include $(TESSERA)/sim/verilator.mk
