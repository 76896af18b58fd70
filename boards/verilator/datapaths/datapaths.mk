# Builds the simulator of the ARX datapaths, in the current directory.
#
#   TESSERA  the source tree

include $(TESSERA)/rtl/configs.mk
include $(TESSERA)/boards/common/verilator.mk
HERE := $(TESSERA)/boards/verilator/datapaths
FIXED := $(addprefix $(TESSERA)/rtl/arx/fixed/,pi_star_pkg.sv pi_star_side.sv pi_star.sv)
ELEMENT := $(filter $(TESSERA)/rtl/arx/%,$(RTL))
DESIGN := $(ELEMENT) $(FIXED) $(HERE)/datapaths.sv
FIT := $(TESSERA)/rtl/arx/fixed/fit_chain.sv
CXXFLAGS = -std=c++17 -O0 $(MODEL_INCLUDES)

.DELETE_ON_ERROR:
.PHONY: lint

datapaths: main.o model.o
	$(CXX) -pthread -o $@.new $^ && mv $@.new $@

model.cpp: $(DESIGN) $(MAKEFILE_LIST)
	rm -rf model
	verilator --cc -Wall --Mdir model --top-module datapaths $(DESIGN)
	printf '#include "%s"\n' model/*.cpp verilated.cpp verilated_threads.cpp > $@

model.o: model.cpp
	$(CXX) $(CXXFLAGS) -w -c $<

main.o: $(HERE)/main.cpp model.cpp
	$(CXX) $(CXXFLAGS) -Wall -Wextra -Werror -c $<

lint:
	verilator --lint-only -Wall --top-module datapaths $(DESIGN)
	verilator --lint-only -Wall --top-module pi_star_fit_top $(FIXED) $(FIT) \
		$(TESSERA)/rtl/arx/fixed/pi_star_fit_top.sv
	verilator --lint-only -Wall --top-module arx_fit_top $(ELEMENT) $(FIT) \
		$(TESSERA)/rtl/arx/fixed/arx_fit_top.sv
