OUTPUT := entropy_unit
TOP := entropy_unit
DESIGN := $(wildcard $(TESSERA)/rtl/system/entropy*.sv) $(TESSERA)/tests/rtl/entropy_unit.sv
HARNESS := $(TESSERA)/tests/rtl/entropy_unit.cpp

include $(TESSERA)/sim/verilator.mk
