# Builds the gate engine as a shared library, in the current directory.
#
#   TESSERA  the source tree

include $(TESSERA)/bsp/content/content.mk

SOURCE := $(TESSERA)/sim/gates
COMPILE := $(CXX) -std=c++17 -O3 -fPIC -fvisibility=hidden

# The kernels are compiled for each instruction set, so one library suits every worker of a cluster.
KERNELS := kPortable $(if $(findstring x86_64,$(shell $(CXX) -dumpmachine)),kAvx2 kAvx512)
FLAGS_kAvx2 := -mavx2
FLAGS_kAvx512 := $(addprefix -mavx512,f dq vl bw vpopcntdq) -mprefer-vector-width=512
INPUTS := $(MAKEFILE_LIST) $(wildcard $(SOURCE)/*.h $(SOURCE)/*.cpp)
SETTINGS := $(COMPILE) $(call version,$(CXX)) $(INPUTS)

.DELETE_ON_ERROR:
.PHONY: FORCE

gates.so: $(addsuffix .o,api chip exposure folder glitches memory observer prover window $(KERNELS))
	$(CXX) -shared -o $@.new $^ && mv $@.new $@
	$(call finish,$@,$(SETTINGS),$(INPUTS))

begun: $(if $(call changed,gates.so,$(SETTINGS)),FORCE)
	$(call begin,gates.so); touch $@

%.o: begun
	$(COMPILE) $(WARNINGS) -c -o $@ $(SOURCE)/$*.cpp

# Without contraction, every instruction set gives the same t.
k%.o: begun
	$(COMPILE) $(WARNINGS) -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=off \
		$(FLAGS_k$*) -DKERNELS=k$* -c -o $@ $(SOURCE)/kernels.cpp
