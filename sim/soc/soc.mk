# Builds the simulator as a shared library, in the current directory.
#
#   TESSERA     the source tree
#   PARAMETERS  of the SoC, as Name=value; those left out are the default's
#   FLAVOUR     fast; lab to probe every signal; faults to inject them; waves or faults-waves to
#               write waveforms

FLAVOUR ?= fast
CLOCKS_PER_BIT := 4

include $(TESSERA)/rtl/files.mk

OUTPUT := simulator.so
TOP := board
DESIGN := $(TESSERA)/sim/soc/hooks.vlt $(RTL) $(TESSERA)/sim/soc/board.sv
VERILATOR_FLAGS := --x-assign fast --x-initial fast -DCLOCKS_PER_BIT=$(CLOCKS_PER_BIT)
HARNESS := $(wildcard $(TESSERA)/sim/soc/*.cpp)
OPTIMISE := -O2
CXXFLAGS := -DCLOCKS_PER_BIT=$(CLOCKS_PER_BIT)

ifneq ($(filter %waves,$(FLAVOUR)),)
VERILATOR_FLAGS += --trace --trace-structs
CXXFLAGS += -DTESSERA_WAVES
RUNTIME := waves
# Writing the file sets the pace.
OPTIMISE := -O1
endif

# Assertions would add to the state that is probed, and a fault may break any of them.
ifneq ($(filter lab faults%,$(FLAVOUR)),)
UNCHECKED := 1
endif

ifeq ($(FLAVOUR),lab)
DESIGN := $(TESSERA)/sim/lab/probes.vlt $(DESIGN)
HARNESS += $(wildcard $(TESSERA)/sim/lab/*.cpp)
OPTIMISE := -O3
endif

ifneq ($(filter faults%,$(FLAVOUR)),)
DESIGN := $(TESSERA)/sim/faults/cells.vlt $(DESIGN)
HARNESS += $(TESSERA)/sim/lab/probes.cpp $(wildcard $(TESSERA)/sim/faults/*.cpp)
endif

include $(TESSERA)/sim/verilator.mk
