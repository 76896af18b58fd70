# Makes boot_contents.sv, the boot ROM as a module, in the current directory.
#
#   TESSERA  the source tree

BOOT_SOURCES := $(addprefix $(TESSERA)/,bsp/boot/rom.S bsp/boot/boot.h bsp/boot/boot.mk \
	bsp/boot/contents.awk bsp/soc.h bsp/uart.h)

# An including makefile keeps its own default target.
BOOT_OUTER_GOAL := $(.DEFAULT_GOAL)

boot_contents.sv: $(BOOT_SOURCES)
	riscv64-unknown-elf-gcc -march=rv32i_zicsr_zifencei -mabi=ilp32 -nostdlib -mno-relax \
		-Wall -Wextra -Werror -I$(TESSERA)/bsp -Wl,-Ttext=0x10000 \
		-o boot_rom.elf $<
	riscv64-unknown-elf-objcopy -O binary -j .text boot_rom.elf boot_rom.bin
	od -An -v -tx1 -w4 boot_rom.bin | awk -f $(TESSERA)/bsp/boot/contents.awk > $@.new
	mv $@.new $@

ifneq ($(firstword $(MAKEFILE_LIST)),$(lastword $(MAKEFILE_LIST)))
.DEFAULT_GOAL := $(BOOT_OUTER_GOAL)
endif
