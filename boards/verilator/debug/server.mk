# Builds the simulator for debuggers as the program `server`, in the current directory.
#
#   TESSERA     the source tree
#   PARAMETERS  of the SoC, as Name=value; those left out are the default's

.DEFAULT_GOAL := server
CLOCKS_PER_BIT := 16

include $(TESSERA)/rtl/files.mk
include $(TESSERA)/bsp/boot/boot.mk
include $(TESSERA)/boards/common/verilator.mk

HERE := $(TESSERA)/boards/verilator/debug

DESIGN := $(RTL) $(SYSTEM_RTL) boot_contents.sv $(HERE)/debug_board.sv \
	$(addprefix $(TESSERA)/boards/common/,jtag_ecp5.sv jtag_xilinx.sv models/JTAGG.sv models/BSCANE2.sv)
HOST_FLAGS = -std=c++17 -DCLOCKS_PER_BIT=$(CLOCKS_PER_BIT) $(MODEL_INCLUDES)
SERVER_RULES := $(MAKEFILE_LIST) $(RTL_DATA)

.DELETE_ON_ERROR:

server: model.o runtime.o main.o
	$(CXX) -pthread -o $@.new $^ && mv $@.new $@

model.cpp: $(DESIGN) $(SERVER_RULES)
	rm -rf model
	$(VERILATE) -Wall --top-module debug_board -DCLOCKS_PER_BIT=$(CLOCKS_PER_BIT) \
		$(call overrides,$(PARAMETERS)) $(DESIGN)
	printf '#include "%s"\n' model/*.cpp > $@

model.o: model.cpp
	$(CXX) $(HOST_FLAGS) -O1 -w -c $<

runtime.o:
	printf '#include "%s.cpp"\n' verilated verilated_threads verilated_dpi \
		| $(CXX) $(HOST_FLAGS) -O1 -w -x c++ -c -o $@ -

main.o: $(HERE)/main.cpp $(HERE)/../uart_line.h model.cpp
	$(CXX) $(HOST_FLAGS) -O1 -Wall -Wextra -Werror -c $<
