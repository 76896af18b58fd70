# Builds one firmware image. Set these, then include this file:
#
#   SOURCES          your .c, .S and .s files, and .arx files for the ARX element
#   IMPLEMENTATIONS  ciphers to link, each as aes/plain or as the path of a variant's folder
#                    (`tessera generate` makes a compiled variant's sources under OBJECT_DIR)
#   TESSERA_COMMAND  how to run that and the ARX assembler (tessera)
#   IMAGE            the ELF file to write (firmware.elf)
#   OBJECT_DIR       where objects go (objects)
#   COMMON_DIR       the OBJECT_DIR of another build, whose objects of Tessera's sources to link
#   CFLAGS, LDFLAGS, LDLIBS  added to ours
#   GUEST_ISA        for another core: rv32i or rv32im, with _zbkb if it has that
#
# `make CC=clang` chooses the compiler for the C of SOURCES and IMPLEMENTATIONS.

TESSERA := $(patsubst %/bsp/firmware.mk,%,$(lastword $(MAKEFILE_LIST)))
include $(TESSERA)/bsp/content/content.mk
include $(TESSERA)/bsp/compiler/compiler.mk
IMAGE ?= firmware.elf
OBJECT_DIR ?= objects
TESSERA_COMMAND ?= tessera

# Makefiles and shells set CC for the host, so it counts only on the command line.
CHOSEN_CC := $(if $(filter command line,$(origin CC)),$(CC))
TARGET_CFLAGS := -O2 -g -ffunction-sections -fdata-sections -Wall -Wextra \
	$(addprefix -I$(TESSERA)/,bsp drivers gadgets modes) -idirafter$(TESSERA)/bsp/fallback
ifdef GUEST_ISA
TARGET_CFLAGS += -include $(TESSERA)/gadgets/guest.h
endif
TARGET_LDFLAGS := -march=$(BASE_ISA) -nostartfiles -T$(TESSERA)/linker/ram.ld -Wl,--gc-sections

ALL_SOURCES := $(SOURCES) $(wildcard $(addprefix $(TESSERA)/,bsp/*.S bsp/*.c drivers/*.S drivers/*.c modes/*.S))
$(foreach source,$(filter-out $(TESSERA)/bench/%,$(SOURCES)),$(eval compiler.$(source) := $$(CHOSEN_CC)))

include $(TESSERA)/bsp/implementations.mk
$(foreach name,$(IMPLEMENTATIONS),$(call add_implementation,$(name),))

FIRMWARE_RULES := $(sort $(MAKEFILE_LIST) $(VARIANT_RULES))

COMMON_SOURCES := $(if $(COMMON_DIR),$(filter $(addprefix $(TESSERA)/,bsp/% drivers/% modes/% bench/%),$(ALL_SOURCES)))
OWN_SOURCES := $(filter-out $(COMMON_SOURCES),$(ALL_SOURCES))
directory_of = $(if $(filter $(1),$(COMMON_SOURCES)),$(COMMON_DIR),$(OBJECT_DIR))
object_of = $(call directory_of,$(1))/$(subst /,-,$(subst ..,up,$(patsubst $(TESSERA)/%,%,$(1)))).o
OBJECTS := $(foreach source,$(ALL_SOURCES),$(call object_of,$(source)))

.DELETE_ON_ERROR:

compiler_of = $(or $(compiler.$(1)),$(TARGET_GCC))
COMPILERS := $(sort $(TARGET_GCC) $(foreach source,$(ALL_SOURCES),$(compiler.$(source))))
TARGET_TOOLS := $(foreach tool,$(COMPILERS) riscv64-unknown-elf-as,$(call version_of,$(tool)))
LINKED := $(OBJECT_DIR)/$(notdir $(IMAGE))
LINK = $(TARGET_CC) $(TARGET_LDFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LDLIBS) $(VARIANT_LDLIBS)
# In a user's source, #include "x.h" finds their own header before one of ours with that name.
theirs_first = $(patsubst -I%,-iquote%,$(filter -I%,$(subst -I ,-I,$(CFLAGS) $(flags.$(1)))))
flags_of = $(TARGET_CFLAGS) $(CFLAGS) $(flags.$(1)) $(if $(filter $(TESSERA)/%,$(1)),,$(theirs_first))
COMPILE_OBJECT = $(if $(filter %.c,$(1)),$(call compile_c,$(compiler_of),$(flags_of),$(1),$@),\
	$(TARGET_CC) $(TARGET_ARCH) $(flags_of) -pipe -MD -MF $@.d -Wa,--MD,$@.as.d -c -o $@ $(1))
# In a checkout, or in a wheel
ARX_ASSEMBLER := $(wildcard $(TESSERA)/tools/tessera/arx/*.py $(TESSERA)/../arx/*.py)

$(IMAGE): $(OBJECTS) $(OBJECT_DIR)/flags
	@$(call begin,$(LINKED))
	$(LINK) -Wl,--dependency-file=$(LINKED).d
	@$(call finish,$(LINKED),$(TARGET_TOOLS),,$(LINK))

all-objects: $(OBJECTS)

# What was read last time is a prerequisite, in case another rule is about to make it anew.
read_by = $(wildcard $(filter-out /usr/%,$(file <$(1).paths)))
define compile
$(2): $(1) $(OBJECT_DIR)/flags $$(call read_by,$(2))
	@$$(call begin,$$@)
	$$(call COMPILE_OBJECT,$(1))
	@$$(call finish,$$@,$$(TARGET_TOOLS),$$< $$(FIRMWARE_RULES),$$(call COMPILE_OBJECT,$(1)))
endef
define assemble_arx
$(2): $(1) $(OBJECT_DIR)/flags $$(call read_by,$(2))
	@$$(call begin,$$@)
	$$(TESSERA_COMMAND) arx-asm $$< --out=$$(@:.o=.s) --depends=$$@.d
	$$(TARGET_CC) $$(TARGET_ARCH) $$(TARGET_CFLAGS) -c -o $$@ $$(@:.o=.s)
	@$$(call finish,$$@,$$(TARGET_TOOLS),$$(FIRMWARE_RULES) $$(ARX_ASSEMBLER))
endef
rule_for = $(call $(if $(filter %.arx,$(1)),assemble_arx,compile),$(1),$(call object_of,$(1)))
$(foreach source,$(OWN_SOURCES),$(eval $(call rule_for,$(source))))

OWN_OBJECTS := $(foreach source,$(OWN_SOURCES),$(call object_of,$(source)))
$(patsubst $(LINKED),$(IMAGE),$(call changed,$(OWN_OBJECTS) $(LINKED),$(TARGET_TOOLS))): FORCE

# Rewritten only when it changes, so that other flags or another variant rebuild everything.
define FLAGS
$(COMPILERS)
$(TARGET_ARCH) $(TARGET_CFLAGS) $(CFLAGS) $(VARIANT_CFLAGS)
$(LDFLAGS) $(LDLIBS) $(VARIANT_LDLIBS)
$(foreach source,$(ALL_SOURCES),$(call compiler_of,$(source)))
$(OBJECTS)
endef
$(OBJECT_DIR)/flags: export RECORD = $(FLAGS)
$(OBJECT_DIR)/flags: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' "$$RECORD" | cmp -s - $@ || printf '%s\n' "$$RECORD" > $@

.PHONY: FORCE all-objects
