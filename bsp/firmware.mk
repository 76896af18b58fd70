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

TESSERA := $(patsubst %/bsp/firmware.mk,%,$(lastword $(MAKEFILE_LIST)))
include $(TESSERA)/bsp/content/content.mk
IMAGE ?= firmware.elf
OBJECT_DIR ?= objects
TESSERA_COMMAND ?= tessera
TARGET_CC := riscv64-unknown-elf-gcc --specs=picolibc.specs -mabi=ilp32

# A _z... suffix would select the 64-bit libraries, so only the compiler hears of the extensions.
TARGET_CFLAGS := -march=rv32im_zicsr_zifencei_zbkb -O2 -g -ffunction-sections -fdata-sections \
	-Wall -Wextra $(addprefix -I$(TESSERA)/,bsp drivers gadgets)
TARGET_LDFLAGS := -march=rv32im -nostartfiles -T$(TESSERA)/linker/ram.ld -Wl,--gc-sections

ALL_SOURCES := $(SOURCES) $(wildcard $(addprefix $(TESSERA)/,bsp/*.S bsp/*.c drivers/*.S drivers/*.c))

# A variant is its own folder's sources and those of the cipher's folder above it. The cipher's
# header learns the number of shares from a macro such as AES_SHARES.
define add_implementation
VARIANT_FOLDER := $(1)
include $(TESSERA)/bsp/variant.mk
ALL_SOURCES += $(wildcard $(foreach folder,$(1)/ $(dir $(1)),$(folder)*.c $(folder)*.S) $(1)/*.arx)
TARGET_CFLAGS += -I$(1) -I$(dir $(1)) \
	-D$(shell echo $(notdir $(patsubst %/,%,$(dir $(1)))) | tr a-z.- A-Z__)_SHARES=$$(SHARES)
endef
folder_of = $(or $(wildcard $(TESSERA)/ciphers/$(1)),$(wildcard $(1)))
is_generated = $(if $(call folder_of,$(1)),\
	$(shell grep -s '^SLICED_HARTS *:*= *[24]' $(call folder_of,$(1))/variant.mk),$(filter sliced-% fused-%,$(notdir $(1))))
find_implementation = $(or $(if $(strip $(call is_generated,$(1))),$\
	$(shell $(TESSERA_COMMAND) generate $(1) --build=$(OBJECT_DIR)),$(call folder_of,$(1))),\
	$(error no implementation $(1): `tessera list` names them))
$(foreach name,$(IMPLEMENTATIONS),$(eval $(call add_implementation,$(call find_implementation,$(name)))))

# With the variants' own makefiles, and what they include
FIRMWARE_RULES := $(sort $(MAKEFILE_LIST))

COMMON_SOURCES := $(if $(COMMON_DIR),$(filter $(addprefix $(TESSERA)/,bsp/% drivers/% bench/%),$(ALL_SOURCES)))
OWN_SOURCES := $(filter-out $(COMMON_SOURCES),$(ALL_SOURCES))
directory_of = $(if $(filter $(1),$(COMMON_SOURCES)),$(COMMON_DIR),$(OBJECT_DIR))
object_of = $(call directory_of,$(1))/$(subst /,-,$(subst ..,up,$(patsubst $(TESSERA)/%,%,$(1)))).o
OBJECTS := $(foreach source,$(ALL_SOURCES),$(call object_of,$(source)))

.DELETE_ON_ERROR:

TARGET_TOOLS := $(call version,$(TARGET_CC)) $(call version,riscv64-unknown-elf-as)
LINKED := $(OBJECT_DIR)/$(notdir $(IMAGE))
LINK = $(TARGET_CC) $(TARGET_LDFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LDLIBS)
COMPILE_OBJECT = $(TARGET_CC) $(TARGET_CFLAGS) $(CFLAGS) -pipe -c -o $@ $<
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
	$$(COMPILE_OBJECT) -MD -MF $$@.d -Wa,--MD,$$@.as.d
	@$$(call finish,$$@,$$(TARGET_TOOLS),$$< $$(FIRMWARE_RULES),$$(COMPILE_OBJECT))
endef
define assemble_arx
$(2): $(1) $(OBJECT_DIR)/flags $$(call read_by,$(2))
	@$$(call begin,$$@)
	$$(TESSERA_COMMAND) arx-asm $$< --out=$$(@:.o=.s) --depends=$$@.d
	$$(TARGET_CC) $$(TARGET_CFLAGS) -c -o $$@ $$(@:.o=.s)
	@$$(call finish,$$@,$$(TARGET_TOOLS),$$(FIRMWARE_RULES) $$(ARX_ASSEMBLER))
endef
rule_for = $(call $(if $(filter %.arx,$(1)),assemble_arx,compile),$(1),$(call object_of,$(1)))
$(foreach source,$(OWN_SOURCES),$(eval $(call rule_for,$(source))))

OWN_OBJECTS := $(foreach source,$(OWN_SOURCES),$(call object_of,$(source)))
$(patsubst $(LINKED),$(IMAGE),$(call changed,$(OWN_OBJECTS) $(LINKED),$(TARGET_TOOLS))): FORCE

# Rewritten only when it changes, so that other flags or another variant rebuild everything.
define FLAGS
$(TARGET_CFLAGS) $(CFLAGS)
$(LDFLAGS) $(LDLIBS)
$(OBJECTS)
endef
$(OBJECT_DIR)/flags: export RECORD = $(FLAGS)
$(OBJECT_DIR)/flags: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' "$$RECORD" | cmp -s - $@ || printf '%s\n' "$$RECORD" > $@

.PHONY: FORCE all-objects
