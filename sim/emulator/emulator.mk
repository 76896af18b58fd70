# Builds a board's top level as the program `emulator`, in the current directory.
#
#   TESSERA     the source tree
#   BOARD       a folder of boards/
#   PARAMETERS  of the SoC, as Name=value; those left out are the default's
#   CLOCK_HZ    a clock other than that of the board's board.mk
#   BAUD        likewise, the UART's rate
#   EVAL        1 for the masks-off switch
#   DEBUG       0 to leave out the debug module

include $(TESSERA)/boards/common/design.mk

OUTPUT := emulator
TOP := top
DESIGN := $(TOP_SOURCES) $(MODELS) $(TESSERA)/sim/emulator/uart_watch.sv
override PARAMETERS := $(TOP_PARAMETERS)
VERILATOR_FLAGS := --x-assign fast --x-initial fast
HARNESS := $(TESSERA)/sim/emulator/main.cpp
OPTIMISE := -O1
CXXFLAGS := -std=c++20 -DCLOCK_HZ=$(CLOCK_HZ) -DBAUD=$(BAUD) -DBUTTON_ACTIVE=$(BUTTON_ACTIVE)

include $(TESSERA)/sim/verilator.mk
