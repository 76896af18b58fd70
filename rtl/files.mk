# The RTL's file lists, as make variables. A list has one path a line, and packages come first.

rtl_files = $(addprefix $(TESSERA)/rtl/,$(file <$(TESSERA)/rtl/$(1).f))

RTL := $(call rtl_files,soc)
# What a board adds round the SoC. It also needs the boot ROM's contents: see bsp/boot/boot.mk.
SYSTEM_RTL := $(call rtl_files,system)
# Tops and rival datapaths that exist only to be measured
MEASUREMENT_RTL := $(call rtl_files,measurement)
