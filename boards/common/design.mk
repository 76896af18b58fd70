# What goes into a board's FPGA. Its target `design` lists that in the current directory.
#
#   TESSERA     the source tree
#   BOARD       a folder of boards/
#   PARAMETERS  of the SoC, as Name=value; those left out are the default's
#   CLOCK_HZ BAUD EVAL DEBUG

# The main Makefile exports these even when they are empty.
EVAL := $(or $(EVAL),0)
DEBUG := $(or $(DEBUG),1)

include $(TESSERA)/rtl/files.mk
include $(TESSERA)/boards/$(BOARD)/board.mk

TOP_PARAMETERS := ClockHz=$(CLOCK_HZ) Baud=$(BAUD) Eval=$(EVAL) Debug=$(DEBUG) $(PARAMETERS)
TOP_SOURCES := $(RTL) $(SYSTEM_RTL) boot_contents.sv \
	$(sort $(wildcard $(TESSERA)/boards/common/*.sv)) $(TESSERA)/boards/$(BOARD)/top.sv
MODELS := $(sort $(wildcard $(TESSERA)/boards/common/models/*.sv))

.PHONY: design
design: $(TOP_SOURCES)
	echo $(TOP_SOURCES) > sources.txt
	echo $(filter-out %_model.sv,$(MODELS)) > primitives.txt
	echo $(TOP_PARAMETERS) > parameters.txt

include $(TESSERA)/bsp/boot/boot.mk
