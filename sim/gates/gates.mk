# Builds the gate engine as a shared library, in the current directory.
#
#   TESSERA  the source tree

SOURCE := $(TESSERA)/sim/gates
COMPILE := $(CXX) -std=c++17 -O3 -fPIC -fvisibility=hidden -Wall -Wextra -Werror

# The kernels are compiled for each instruction set, so one library suits every worker of a cluster.
KERNELS := kPortable $(if $(findstring x86_64,$(shell $(CXX) -dumpmachine)),kAvx2 kAvx512)
FLAGS_kAvx2 := -mavx2
FLAGS_kAvx512 := $(addprefix -mavx512,f dq vl bw vpopcntdq) -mprefer-vector-width=512
RULES := $(MAKEFILE_LIST) $(wildcard $(SOURCE)/*.h)

.DELETE_ON_ERROR:

gates.so: $(addsuffix .o,api chip folder memory observer window $(KERNELS))
	$(CXX) -shared -o $@.new $^ && mv $@.new $@

%.o: $(SOURCE)/%.cpp $(RULES)
	$(COMPILE) -c -o $@ $<

# Without contraction, every instruction set gives the same t.
k%.o: $(SOURCE)/kernels.cpp $(RULES)
	$(COMPILE) -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=off \
		$(FLAGS_k$*) -DKERNELS=k$* -c -o $@ $<
