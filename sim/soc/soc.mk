# Builds the simulator as a shared library, in the current directory.
#
#   TESSERA     the source tree
#   PARAMETERS  of the SoC, as Name=value; those left out are the default's
#   FLAVOUR     fast, or waves to write waveforms
#   CORE_FILES, CORE_FLAGS   for another core: its sources with its wrapper, and Verilator's options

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

ifdef CORE_FILES
DESIGN := $(TESSERA)/sim/guest/hooks.vlt $(call rtl_files,guest) $(CORE_FILES) \
	$(TESSERA)/sim/guest/board.sv
VERILATOR_FLAGS += --no-timing --timescale 1ns/1ps $(CORE_FLAGS)
CXXFLAGS += -DTESSERA_GUEST
endif

ifeq ($(FLAVOUR),waves)
VERILATOR_FLAGS += --trace --trace-structs
CXXFLAGS += -DTESSERA_WAVES
RUNTIME := waves
# Writing the file sets the pace.
OPTIMISE := -O1
endif

include $(TESSERA)/sim/verilator.mk
