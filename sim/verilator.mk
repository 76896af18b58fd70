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
#   VERILATOR_BUILD  any word that changes with Verilator's version, which is slow to ask for
#
# Builds can share the compiled runtime: make `runtime` a link to one folder.

include $(TESSERA)/bsp/content/content.mk

SIM := $(TESSERA)/sim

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

HEADERS := $(filter-out $(SIM)/gates/% $(SIM)/faults/%,$(wildcard $(SIM)/*.h $(SIM)/*/*.h))
INPUTS := $(MAKEFILE_LIST) $(DESIGN) $(HARNESS) $(HEADERS) $(wildcard $(SIM)/*.awk)
SETTINGS := $(VERILATOR) $(VERILATOR_BUILD) $(call version,$(CXX)) $(CXXFLAGS) $(OPTIMISE) $(INPUTS)

.DEFAULT_GOAL := $(OUTPUT)
.DELETE_ON_ERROR:
.PHONY: lint FORCE

$(OUTPUT): model.o start.o $(patsubst %,runtime-%.o,core $(RUNTIME))
	$(CXX) $(if $(IS_LIBRARY),-shared) -pthread -o $@.new $^ && mv $@.new $@
	$(call finish,$@,$(SETTINGS),$(INPUTS))

begun: $(filter boot_contents.sv,$(DESIGN)) $(if $(call changed,$(OUTPUT),$(SETTINGS)),FORCE)
	$(call begin,$(OUTPUT)); touch $@

# Verilator's headers take longer to compile than most sources, so the model and the harness are one
# translation unit. The code that runs only once is as large, and is kept apart, unoptimised.
# Verilator's lookup tables and GCC's partial redundancy elimination would cost seconds each, and
# gain no speed.
SLOW := Slow|Syms
model.cpp start.cpp &: begun
	rm -rf model
	$(VERILATOR) $(if $(TESSERA_STRICT),,-Wno-fatal) --cc -O3 -fno-table --inline-mult 0 --Mdir model $(DESIGN)
	awk -f $(SIM)/genvars.awk model/*root.h $$(ls model/*.cpp | grep -E '$(SLOW)') > start.cpp
	{ printf '#include <%s>\n' $$(cd model && ls *.cpp | grep -Ev '$(SLOW)'); \
	  printf '#include "%s"\n' $(HARNESS); } > model.cpp

COMPILE_MODEL = $(COMPILE) -isystem model -include $(SIM)/checks.h $(CXXFLAGS) -c
model.o: model.cpp
	$(COMPILE_MODEL) $(OPTIMISE) -fno-tree-pre -fno-code-hoisting $(WARNINGS) $<

start.o: start.cpp
	$(COMPILE_MODEL) -w $<

# The runtime does not depend on the design, so it is kept under a checksum of how it was compiled.
RUNTIME_core := verilated verilated_threads
RUNTIME_waves := verilated_vcd_c
COMPILE_RUNTIME = $(COMPILE) -O1 -w -x c++ -c
runtime-%.o: begun
	mkdir -p runtime
	sum=$$({ verilator --version; $(CXX) --version; echo $(RUNTIME_$*) $(COMPILE_RUNTIME); } | cksum); \
	kept=runtime/$*-$${sum%% *}.o; \
	test -f $$kept || { \
		printf '#include "%s.cpp"\n' $(RUNTIME_$*) | $(COMPILE_RUNTIME) -o $$kept.$$$$ - && \
		mv $$kept.$$$$ $$kept; \
	} && cp $$kept $@

lint: $(DESIGN)
	$(VERILATOR) --lint-only $(DESIGN)
