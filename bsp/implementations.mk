# $(call add_implementation,NAME,FOLDER) adds a variant to firmware.mk's image, with those that it
# links. NAME is a built-in one, or a path from FOLDER.
#
# A variant is its own folder's sources, those of the cipher's folder above it, and its SOURCES. They
# alone get its compiler and flags. Every source learns its shares from a macro such as AES_SHARES.
# A repaired variant has the cipher's sources among its own.

read_settings = $(shell env -i PATH="$$PATH" make --silent --no-builtin-variables --directory=$(1) \
	--file="$$(cd $(TESSERA) && pwd)/bsp/variant.mk" TESSERA="$$(cd $(TESSERA) && pwd)" \
	VARIANT=$(notdir $(1)) tessera-settings)$(if $(filter 0,$(.SHELLSTATUS)),,\
	$(error cannot read $(1)/variant.mk))
keep_settings = $(if $(settings.$(1)),,$(eval settings.$(1) := $$(call read_settings,$(1))))
setting = $(keep_settings)$(patsubst $(2)=%,%,$(filter $(2)=%,$(settings.$(1))))

# A relative path in a variant.mk starts at its folder: $(call from,FOLDER,PREFIX,WORDS)
from = $(foreach word,$(3),$(if $(filter $(2)/%,$(word)),$(word),$(patsubst $(2)%,$(2)$(1)/%,$(word))))
paths_of = $(call from,$(1),,$(call setting,$(1),$(2)))
option = $(call from,$(1),$(2),$(subst $(2) ,$(2),$(3)))
compiling = $(call option,$(1),-I,$(call option,$(1),-isystem,$(call option,$(1),-iquote,$(2))))
linking = $(foreach word,$(call option,$(1),-L,$(2)),\
	$(if $(filter-out -%,$(filter %.a %.o,$(word))),$(call from,$(1),,$(word)),$(word)))
existing = $(foreach path,$(2),$(or $(wildcard $(path)),$(error $(1)/variant.mk: there is no $(path))))

folder_of = $(or $(wildcard $(TESSERA)/ciphers/$(1)),$(wildcard $(call beside,$(1),$(2))))
beside = $(if $(2),$(call from,$(2),,$(1)),$(1))
is_generated = $(if $(folder_of),$(filter 2 4,$(call setting,$(folder_of),SLICED_HARTS)),\
	$(filter sliced-% fused-%,$(notdir $(1))))
generated = $(shell $(TESSERA_COMMAND) generate --build=$(OBJECT_DIR) \
	$(if $(wildcard $(TESSERA)/ciphers/$(dir $(1))cipher.py),$(1),$(beside)))
find_implementation = $(or $(if $(strip $(is_generated)),$(generated),$(folder_of)),\
	$(error no implementation $(1): `tessera list` names them))
add_implementation = $(foreach found,$(patsubst %/,%,$(find_implementation)),\
	$(if $(added.$(subst $() ,,$(realpath $(found)))),,$(eval $(call add_variant,$(found)))))

define add_variant
added.$(subst $() ,,$(realpath $(1))) := 1
named := $$(call existing,$(1),$$(call paths_of,$(1),SOURCES))
folders := $(1)/ $(if $(call setting,$(1),REPAIR_OF),,$(dir $(1)))
own := $$(wildcard $$(foreach folder,$$(folders),$$(folder)*.c $$(folder)*.S) $(1)/*.arx)
known := $$(realpath $$(own))
own += $$(foreach path,$$(named),$$(if $$(findstring $$(realpath $$(path)) ,$$(known) ),,$$(path)))
its_flags := $$(call compiling,$(1),$$(call setting,$(1),CPPFLAGS) $$(call setting,$(1),CFLAGS))
its_flags += $$(addprefix -iquote,$(1) $(dir $(1))) $$(addprefix -I,$$(sort $$(dir $$(named))))
its_compiler := $$(or $$(CHOSEN_CC),$$(call setting,$(1),CC))
$$(foreach source,$$(own),$$(foreach part,flags compiler,$$(eval $$(part).$$(source) := $$$$(its_$$(part)))))
ALL_SOURCES += $$(own)
VARIANT_CFLAGS += $$(its_flags)
VARIANT_LDLIBS += $$(call linking,$(1),$$(call setting,$(1),LDFLAGS) $$(call setting,$(1),LDLIBS))
VARIANT_RULES += $(TESSERA)/bsp/variant.mk $(1)/variant.mk $$(call paths_of,$(1),MAKEFILE_LIST)
TARGET_CFLAGS += -I$(1) -I$(dir $(1)) \
	-D$(shell echo $(notdir $(patsubst %/,%,$(dir $(1)))) | tr a-z.+- A-Z___)_SHARES=$(call setting,$(1),SHARES)
$$(foreach name,$$(call setting,$(1),IMPLEMENTATIONS),$$(call add_implementation,$$(name),$(1)))
endef

VARIANT_CFLAGS :=
VARIANT_LDLIBS :=
VARIANT_RULES :=
