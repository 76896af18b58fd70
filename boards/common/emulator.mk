# Builds a board's top level as the program `emulator`, in the current directory.
#
#   TESSERA     the source tree
#   BOARD       a folder of boards/
#   PARAMETERS  of the SoC, as Name=value; those left out are the default's
#   CLOCK_HZ    a clock other than that of the board's board.mk
#   BAUD        likewise, the UART's rate
#   EVAL        1 for the masks-off switch
#   DEBUG       0 to leave out the debug module

.DEFAULT_GOAL := emulator

include $(TESSERA)/boards/common/design.mk
include $(TESSERA)/boards/common/verilator.mk

COMMON := $(TESSERA)/boards/common

VERILATOR_FLAGS := -Wall --top-module top $(call overrides,$(TOP_PARAMETERS))
DESIGN := $(TOP_SOURCES) $(MODELS) $(COMMON)/emulator/uart_watch.sv

HOST_FLAGS = -std=c++20 $(MODEL_INCLUDES)
EMULATOR_RULES := $(MAKEFILE_LIST) $(RTL_DATA)

.DELETE_ON_ERROR:
.PHONY: lint lint-here

emulator: model.o runtime.o main.o
	$(CXX) -pthread -o $@.new $^ && mv $@.new $@

model.cpp: $(DESIGN) $(EMULATOR_RULES)
	rm -rf model
	$(VERILATE) --prefix Vtop $(VERILATOR_FLAGS) $(DESIGN)
	printf '#include "%s"\n' model/*.cpp > $@

model.o: model.cpp
	$(CXX) $(HOST_FLAGS) -O1 -w -c $<

runtime.o:
	printf '#include "%s.cpp"\n' verilated verilated_threads verilated_dpi \
		| $(CXX) $(HOST_FLAGS) -w -x c++ -c -o $@ -

main.o: $(COMMON)/emulator/main.cpp $(wildcard $(COMMON)/emulator/*.h) model.cpp
	$(CXX) $(HOST_FLAGS) -O2 -Wall -Wextra -Werror \
		-DCLOCK_HZ=$(CLOCK_HZ) -DBAUD=$(BAUD) -DBUTTON_ACTIVE=$(BUTTON_ACTIVE) -c $<

# The boot ROM's contents must be built first, and not in the source tree.
lint:
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	$(MAKE) --directory="$$folder" --file=$(abspath $(COMMON))/emulator.mk \
		TESSERA=$(abspath $(TESSERA)) lint-here

lint-here: $(DESIGN)
	verilator --lint-only $(VERILATOR_FLAGS) $(DESIGN)
