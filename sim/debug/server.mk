# Builds the simulator for debuggers as the program `server`, in the current directory.
#
#   TESSERA     the source tree
#   PARAMETERS  of the SoC, as Name=value; those left out are the default's

CLOCKS_PER_BIT := 16

include $(TESSERA)/rtl/files.mk
include $(TESSERA)/bsp/boot/boot.mk

OUTPUT := server
TOP := debug_board
DESIGN := $(RTL) $(SYSTEM_RTL) boot_contents.sv $(TESSERA)/sim/debug/debug_board.sv \
	$(addprefix $(TESSERA)/boards/common/,jtag_ecp5.sv jtag_xilinx.sv models/JTAGG.sv models/BSCANE2.sv)
VERILATOR_FLAGS := --x-assign fast --x-initial fast -DCLOCKS_PER_BIT=$(CLOCKS_PER_BIT)
HARNESS := $(TESSERA)/sim/debug/main.cpp
OPTIMISE := -O1
CXXFLAGS := -DCLOCKS_PER_BIT=$(CLOCKS_PER_BIT)

include $(TESSERA)/sim/verilator.mk
