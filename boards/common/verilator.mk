# What the makefiles that run Verilator share.

# Deferred, like every variable that uses it: asking Verilator takes ten times as long as finding
# that a simulator is up to date.
VERILATOR_INCLUDE = $(shell verilator --getenv VERILATOR_ROOT)/include
MODEL_INCLUDES = -isystem model \
	$(foreach folder,$(VERILATOR_INCLUDE),-isystem $(folder) -isystem $(folder)/vltstd)

VERILATE := verilator --cc -O3 --x-assign fast --x-initial fast --inline-mult 0 --Mdir model

# The options for a list of Name=value. A plain number would be too wide for a switch.
overrides = $(addprefix -G,$(subst =,=\'d,$(1)))
