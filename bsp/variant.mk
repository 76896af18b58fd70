# The settings of the variant in the folder $(VARIANT_FOLDER), for firmware.mk and for the tools.
# It has two shares, unless it is named plain or its own variant.mk sets SHARES.

SHARES := $(if $(filter plain,$(notdir $(VARIANT_FOLDER))),1,2)
-include $(VARIANT_FOLDER)/variant.mk
