# Builds the simulator of the ARX datapaths, in the current directory.
#
#   TESSERA  the source tree

include $(TESSERA)/rtl/files.mk
include $(TESSERA)/boards/common/verilator.mk
HERE := $(TESSERA)/boards/verilator/datapaths
DESIGN := $(filter $(TESSERA)/rtl/arx/%,$(RTL) $(MEASUREMENT_RTL)) $(HERE)/datapaths.sv
CXXFLAGS = -std=c++17 -O0 $(MODEL_INCLUDES)

.DELETE_ON_ERROR:
.PHONY: lint

datapaths: main.o model.o
	$(CXX) -pthread -o $@.new $^ && mv $@.new $@

model.cpp: $(DESIGN) $(MAKEFILE_LIST) $(RTL_DATA)
	rm -rf model
	verilator --cc -Wall --Mdir model --top-module datapaths $(DESIGN)
	printf '#include "%s"\n' model/*.cpp verilated.cpp verilated_threads.cpp > $@

model.o: model.cpp
	$(CXX) $(CXXFLAGS) -w -c $<

main.o: $(HERE)/main.cpp model.cpp
	$(CXX) $(CXXFLAGS) -Wall -Wextra -Werror -c $<

lint:
	for top in datapaths pi_star_fit_top arx_fit_top; do \
		verilator --lint-only -Wall --top-module $$top $(DESIGN) || exit; \
	done
