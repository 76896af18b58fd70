# Builds and runs boot_debugger.sv in the current directory.
.DEFAULT_GOAL := run
include $(TESSERA)/rtl/files.mk
include $(TESSERA)/bsp/boot/boot.mk

.PHONY: run
run: boot_contents.sv
	verilator --binary -Wall --top-module boot_debugger -MAKEFLAGS OPT_FAST=-O0 \
		$(RTL) $(SYSTEM_RTL) $< $(TESSERA)/tests/serial/boot_debugger.sv
	obj_dir/Vboot_debugger
