# Builds the simulator of the ARX datapaths, in the current directory.
#
#   TESSERA  the source tree

include $(TESSERA)/rtl/files.mk

OUTPUT := datapaths
TOP := datapaths
DESIGN := $(filter $(TESSERA)/rtl/arx/%,$(RTL) $(MEASUREMENT_RTL)) \
	$(TESSERA)/sim/datapaths/datapaths.sv
HARNESS := $(TESSERA)/sim/datapaths/main.cpp

include $(TESSERA)/sim/verilator.mk
