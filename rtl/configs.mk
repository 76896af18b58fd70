# The RTL sources and the named SoC configurations, as parameters of rtl/soc/soc.sv.

CONFIG ?= default

PARAMETERS_default :=
PARAMETERS_base := Tdma=0 Xmask=0 Xskiva=0
PARAMETERS_no-xmask := Xmask=0
PARAMETERS_no-field := XmaskField=0
PARAMETERS_no-blinding := Blinding=0
PARAMETERS_arx := Arx=1
PARAMETERS_fused := Fused=1
PARAMETERS_dual := Harts=2
PARAMETERS_quad := Harts=4
# For the architecture tests, whose jumps span up to 2 MiB.
PARAMETERS_large-ram := RamBits=21

# A configuration that cannot reach a board's clock lowers it.
MAX_CLOCK_HZ_dual := 25000000
MAX_CLOCK_HZ_quad := 25000000

CONFIGS := $(sort $(patsubst PARAMETERS_%,%,$(filter PARAMETERS_%,$(.VARIABLES))))
ifeq ($(filter $(CONFIG),$(CONFIGS)),)
$(error unknown SoC configuration '$(CONFIG)'; choose one of: $(CONFIGS))
endif
PARAMETERS := $(PARAMETERS_$(CONFIG))

# Packages come first, and core_pkg uses those of the extensions.
RTL_PACKAGES := $(TESSERA)/rtl/mask/mask_pkg.sv $(TESSERA)/rtl/skiva/skiva_pkg.sv \
	$(TESSERA)/rtl/core/core_pkg.sv $(TESSERA)/rtl/compose/compose_pkg.sv \
	$(TESSERA)/rtl/tdma/tdma_pkg.sv $(TESSERA)/rtl/arx/arx_pkg.sv
in_order = $(1) $(filter-out $(1),$(sort $(wildcard $(2:%=$(TESSERA)/rtl/%/*.sv))))
RTL := $(call in_order,$(RTL_PACKAGES),arx compose core mask skiva soc tdma)

# What a board adds round the SoC. It also needs the boot ROM's contents: see bsp/boot/boot.mk.
SYSTEM_RTL := $(call in_order,$(TESSERA)/rtl/debug/debug_pkg.sv,debug system)
