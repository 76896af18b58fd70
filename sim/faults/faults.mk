# Builds the gate engine's fault simulator as a shared library, in the current directory.
#
#   TESSERA  the source tree

include $(TESSERA)/bsp/content/content.mk

SOURCE := $(TESSERA)/sim/faults
COMPILE := $(CXX) -std=c++17 -O3 -fPIC -fvisibility=hidden
INPUTS := $(MAKEFILE_LIST) $(wildcard $(SOURCE)/*.h $(SOURCE)/*.cpp) $(TESSERA)/sim/gates/tables.h
SETTINGS := $(COMPILE) $(call version,$(CXX)) $(INPUTS)

.DELETE_ON_ERROR:
.PHONY: FORCE

faults.so: $(addsuffix .o,api lanes liveness logic program runs)
	$(CXX) -shared -o $@.new $^ && mv $@.new $@
	$(call finish,$@,$(SETTINGS),$(INPUTS))

begun: $(if $(call changed,faults.so,$(SETTINGS)),FORCE)
	$(call begin,faults.so); touch $@

%.o: begun
	$(COMPILE) $(WARNINGS) -c -o $@ $(SOURCE)/$*.cpp
