# Makes boot_contents.sv, the boot ROM as a module, in the current directory.
#
#   TESSERA  the source tree

include $(TESSERA)/bsp/content/content.mk

BOOT_TOOLS := $(foreach tool,gcc as,$(call version,riscv64-unknown-elf-$(tool)))
BOOT_SOURCES := $(addprefix $(TESSERA)/,bsp/boot/rom.S bsp/boot/boot.mk bsp/boot/contents.awk)

# An including makefile keeps its own default target.
BOOT_OUTER_GOAL := $(.DEFAULT_GOAL)

.PHONY: FORCE
boot_contents.sv: $(if $(call changed,boot_contents.sv,$(BOOT_TOOLS)),FORCE)
	$(call begin,$@)
	riscv64-unknown-elf-gcc -march=rv32i_zicsr_zifencei -mabi=ilp32 -nostdlib -mno-relax \
		-Wall -Wextra -Werror -I$(TESSERA)/bsp -Wl,-Ttext=0x10000 \
		-MD -MF $@.d -o boot_rom.elf $(firstword $(BOOT_SOURCES))
	riscv64-unknown-elf-objcopy -O binary -j .text boot_rom.elf boot_rom.bin
	od -An -v -tx1 -w4 boot_rom.bin | awk -f $(TESSERA)/bsp/boot/contents.awk > $@.new
	mv $@.new $@
	$(call finish,$@,$(BOOT_TOOLS),$(BOOT_SOURCES))

ifneq ($(notdir $(firstword $(MAKEFILE_LIST))),boot.mk)
.DEFAULT_GOAL := $(BOOT_OUTER_GOAL)
endif
