# Builds a Verilated design with its harness, in the current directory. Set these, then include it:
#
#   OUTPUT           the program to write, or the library if it ends in .so
#   TOP, DESIGN      the top module, and the files that Verilator reads
#   PARAMETERS       of the top module, as Name=value
#   VERILATOR_FLAGS  added to ours
#   HARNESS          the C++ sources
#   CXXFLAGS         added to ours
#   OPTIMISE         the compiler's -O option, if any
#   RUNTIME          waves, if it needs that part of Verilator's runtime too
#   UNCHECKED        1 to leave out the RTL's assertions
#
# Builds can share the compiled runtime: make `runtime` a link to one folder.

SIM := $(TESSERA)/sim
RULES := $(MAKEFILE_LIST) $(RTL_DATA)

# A plain number would be too wide for a parameter that is a switch.
VERILATOR = verilator -Wall --top-module $(TOP) $(addprefix -G,$(subst =,=\'d,$(PARAMETERS))) \
	$(VERILATOR_FLAGS)

DESIGN := $(if $(UNCHECKED),,$(SIM)/checks.sv) $(DESIGN)
# A library answers a failed assertion in its own way.
IS_LIBRARY := $(filter %.so,$(OUTPUT))
HARNESS += $(if $(IS_LIBRARY),,$(SIM)/checks.cpp)

# Deferred: asking Verilator takes ten times as long as finding that a build is up to date.
VERILATOR_INCLUDE = $(shell verilator --getenv VERILATOR_ROOT)/include
COMPILE = $(CXX) -std=c++17 -fPIC -fvisibility=hidden \
	$(foreach folder,$(VERILATOR_INCLUDE),-isystem $(folder) -isystem $(folder)/vltstd)

.DEFAULT_GOAL := $(OUTPUT)
.DELETE_ON_ERROR:
.PHONY: lint

$(OUTPUT): whole.o $(patsubst %,runtime-%.o,core $(RUNTIME))
	$(CXX) $(if $(IS_LIBRARY),-shared) -pthread -o $@.new $^ && mv $@.new $@

# Verilator's headers take longer to compile than most sources, so everything is one translation
# unit. The code that runs only once is half of it, and is not optimised. Verilator's lookup tables
# and GCC's partial redundancy elimination would cost seconds each, and gain no speed.
SLOW := Slow|Syms
whole.cpp: $(DESIGN) $(RULES)
	rm -rf model
	$(VERILATOR) --cc -O3 -fno-table --inline-mult 0 --Mdir model $(DESIGN)
	awk -f $(SIM)/genvars.awk model/*root.h $$(ls model/*.cpp | grep -E '$(SLOW)') > model/once.inc
	{ echo '#include "$(SIM)/checks.h"'; \
	  printf '#include <%s>\n' $$(cd model && ls *.cpp | grep -Ev '$(SLOW)'); \
	  $(foreach source,$(HARNESS),echo '#include "$(source)"';) \
	  printf '#pragma GCC optimize("O0")\n#include <once.inc>\n'; } > $@

whole.o: whole.cpp $(HARNESS) $(wildcard $(SIM)/*.h $(SIM)/*/*.h)
	$(COMPILE) -isystem model -Wall -Wextra -Werror -fno-tree-pre -fno-code-hoisting \
		$(OPTIMISE) $(CXXFLAGS) -c $<

# The runtime does not depend on the design, so it is kept under a checksum of how it was compiled.
RUNTIME_core := verilated verilated_threads
RUNTIME_waves := verilated_vcd_c
COMPILE_RUNTIME = $(COMPILE) -O1 -w -x c++ -c
runtime-%.o: $(RULES)
	mkdir -p runtime
	sum=$$({ verilator --version; $(CXX) --version; echo $(RUNTIME_$*) $(COMPILE_RUNTIME); } | cksum); \
	kept=runtime/$*-$${sum%% *}.o; \
	test -f $$kept || { \
		printf '#include "%s.cpp"\n' $(RUNTIME_$*) | $(COMPILE_RUNTIME) -o $$kept.$$$$ - && \
		mv $$kept.$$$$ $$kept; \
	} && cp $$kept $@

lint: $(DESIGN)
	$(VERILATOR) --lint-only $(DESIGN)
