# The settings of the variant named $(VARIANT), for firmware.mk and for the tools. A make of its own
# reads this in the variant's folder, so nothing in a variant.mk reaches other sources.

SHARES := $(if $(filter plain,$(VARIANT)),1,2)
MAKEFILE_LIST :=
-include variant.mk

# Prints each word of a setting as NAME=word.
tessera-settings:
	@: $(foreach name,SHARES SLICED_HARTS CC CPPFLAGS CFLAGS LDFLAGS LDLIBS SOURCES \
	  IMPLEMENTATIONS REPAIR_OF MAKEFILE_LIST,$(info $(addprefix $(name)=,$($(name)))))
