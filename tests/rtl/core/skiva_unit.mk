OUTPUT := skiva_unit
TOP := skiva_unit
DESIGN := $(TESSERA)/rtl/assertions.sv \
	$(addprefix $(TESSERA)/rtl/skiva/skiva_,pkg.sv decoder.sv alu.sv) \
	$(addprefix $(TESSERA)/rtl/core/,operand_gate.sv word_select.sv) \
	$(TESSERA)/tests/rtl/core/skiva_unit.sv
HARNESS := $(TESSERA)/tests/rtl/core/skiva_unit.cpp

include $(TESSERA)/sim/verilator.mk
