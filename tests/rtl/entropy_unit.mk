OUTPUT := entropy_unit
TOP := entropy_unit
ENTROPY := $(wildcard $(TESSERA)/rtl/system/entropy*.sv)
DESIGN := $(TESSERA)/rtl/assertions.sv $(ENTROPY) $(TESSERA)/tests/rtl/entropy_unit.sv
HARNESS := $(TESSERA)/tests/rtl/entropy_unit.cpp

include $(TESSERA)/sim/verilator.mk
