# Builds the simulator as a shared library, in the current directory.
#
#   TESSERA     the source tree
#   PARAMETERS  of the SoC, as Name=value; those left out are the default's
#   FLAVOUR     fast; lab to probe every signal; faults to inject them; waves or faults-waves to
#               write waveforms
#   KEEP        a folder in which simulators share Verilator's compiled runtime

FLAVOUR ?= fast
KEEP := .
CLOCKS_PER_BIT := 4

include $(TESSERA)/rtl/files.mk
include $(TESSERA)/boards/common/verilator.mk
HERE := $(TESSERA)/boards/verilator

VERILATOR_FLAGS := -Wall --top-module board -DCLOCKS_PER_BIT=$(CLOCKS_PER_BIT) \
	$(call overrides,$(PARAMETERS))
DESIGN := $(HERE)/hooks.vlt $(RTL) $(HERE)/board.sv
HARNESS := $(wildcard $(HERE)/*.cpp)
RUNTIME := verilated verilated_threads

ifneq ($(filter %waves,$(FLAVOUR)),)
VERILATOR_FLAGS += --trace --trace-structs
RUNTIME += verilated_vcd_c
DEFINES := -DTESSERA_WAVES
endif

ifeq ($(FLAVOUR),lab)
DESIGN := $(HERE)/lab/probes.vlt $(DESIGN)
HARNESS += $(wildcard $(HERE)/lab/*.cpp)
endif

ifneq ($(filter faults%,$(FLAVOUR)),)
DESIGN := $(HERE)/faults/cells.vlt $(DESIGN)
HARNESS += $(HERE)/lab/probes.cpp $(wildcard $(HERE)/faults/*.cpp)
endif
vpath %.cpp $(sort $(dir $(HARNESS)))

CXXFLAGS = -std=c++17 -fPIC -fvisibility=hidden -DCLOCKS_PER_BIT=$(CLOCKS_PER_BIT) $(DEFINES) \
	$(MODEL_INCLUDES)
RULES := $(MAKEFILE_LIST) $(RTL_DATA)
OBJECTS := model.o start.o runtime.o $(notdir $(HARNESS:.cpp=.o))

.DELETE_ON_ERROR:
.PHONY: lint

simulator.so: $(OBJECTS)
	$(CXX) -shared -pthread -o $@.new $^ && mv $@.new $@

# One translation unit lets the compiler inline the whole clock cycle. The code that runs only
# once is large and is kept apart, unoptimised.
SLOW := Slow|Syms
model.cpp start.cpp &: $(DESIGN) $(RULES)
	rm -rf model
	$(VERILATE) $(VERILATOR_FLAGS) $(DESIGN)
	awk -f $(HERE)/lab/genvars.awk model/*root.h $$(ls model/*.cpp | grep -E '$(SLOW)') > start.cpp
	printf '#include "%s"\n' model/*.cpp | grep -Ev '$(SLOW)' > model.cpp

model.o: model.cpp
	$(CXX) $(CXXFLAGS) -O3 -w -c $<

start.o: start.cpp
	$(CXX) $(CXXFLAGS) -O0 -w -c $<

# The runtime does not depend on the design, so it is kept under a checksum of how it was compiled.
COMPILE_RUNTIME = $(CXX) $(CXXFLAGS) -O1 -w -x c++ -c
runtime.o: $(RULES)
	sum=$$({ verilator --version; $(CXX) --version; echo $(RUNTIME) $(COMPILE_RUNTIME); } | cksum); \
	kept=$(KEEP)/runtime-$${sum%% *}.o; \
	test -f $$kept || { \
		printf '#include "%s.cpp"\n' $(RUNTIME) | $(COMPILE_RUNTIME) -o $@ - && mv $@ $$kept; \
	} && cp $$kept $@

%.o: %.cpp $(wildcard $(HERE)/*.h $(HERE)/*/*.h) model.cpp
	$(CXX) $(CXXFLAGS) -O3 -Wall -Wextra -Werror -c $<

lint:
	verilator --lint-only $(VERILATOR_FLAGS) $(DESIGN)
