# The RTL under Verilator, with flip-flops that oracle.cpp can change. A fault may break any assertion.
include $(TESSERA)/rtl/files.mk

HERE := $(TESSERA)/tests/faults
OUTPUT := oracle.so
TOP := board
DESIGN := $(HERE)/oracle.vlt $(TESSERA)/sim/soc/hooks.vlt $(RTL) $(TESSERA)/sim/soc/board.sv
VERILATOR_FLAGS := --x-assign fast --x-initial fast -DCLOCKS_PER_BIT=4
HARNESS := $(wildcard $(TESSERA)/sim/soc/*.cpp) $(HERE)/oracle.cpp
OPTIMISE := -O1
CXXFLAGS := -DCLOCKS_PER_BIT=4
UNCHECKED := 1

include $(TESSERA)/sim/verilator.mk
