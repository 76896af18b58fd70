# How each compiler turns C into an object. GNU as assembles for all, since the gadgets are macros.
#
#   $(call c_compiler,PROGRAM)                 the program with the options that suit it to the SoC
#   $(call compile_c,PROGRAM,FLAGS,SOURCE,OBJECT)   the command; it keeps the assembly as OBJECT.s
#   $(call version_of,PROGRAM)

TARGET_GCC := riscv64-unknown-elf-gcc
TARGET_CC := $(TARGET_GCC) --specs=picolibc.specs -mabi=ilp32
# A _z... suffix would select the 64-bit libraries, so the linker does not hear of the extensions.
TARGET_ISA := $(or $(GUEST_ISA),rv32im_zbkb)
BASE_ISA := $(TARGET_ISA:_zbkb=)
WHOLE_ISA := $(BASE_ISA)_zicsr_zifencei$(findstring _zbkb,$(TARGET_ISA))
TARGET_ARCH := -march=$(WHOLE_ISA)

comma := ,
# $(call ask,COMMAND) runs it once.
remember = $(if $(filter undefined,$(origin $(1))),$(eval $(1) := $$(shell $$(2))))$($(1))
ask = $(call remember,answer.$(subst =,,$(subst $() ,,$(1))),$(1) 2> /dev/null || :)
version_of = $(wordlist 1,8,$(call ask,$(1) --version))

PICOLIBC = $(filter %/picolibc.h,\
	$(call ask,$(TARGET_CC) $(TARGET_ARCH) -M -include picolibc.h -xc /dev/null))
LIKE_OURS = -mabi=ilp32 -ftls-model=local-exec -isystem $(dir $(firstword $(PICOLIBC)))
CLANG := --target=riscv32-unknown-elf -march=$(TARGET_ISA) \
	-Xclang -no-integrated-as -fno-addrsig -gdwarf-4 -fno-dwarf-directory-asm

# GCC 12 emits Zbkb's rotations and andn only if it is told of Zbb. zbb.inc supplies the rest of Zbb.
gcc_arch = $(TARGET_ARCH)$(and $(findstring _zbkb,$(TARGET_ISA)),$\
	$(filter 12 12.%,$(call ask,$(1) -dumpversion)),_zbb)
c_compiler = $(strip $(if $(filter $(TARGET_GCC),$(1)),$(TARGET_CC) $(call gcc_arch,$(1)),\
	$(if $(filter clang,$(call version_of,$(1))),$(1) $(CLANG) $(LIKE_OURS),\
	$(if $(filter riscv%,$(call ask,$(1) -dumpmachine)),$(1) $(call gcc_arch,$(1)) $(LIKE_OURS),\
	$(error CC=$(1) is $(if $(call version_of,$(1)),neither Clang nor a GCC for RISC-V,not installed))))))

compile_c = $(call c_compiler,$(1)) -DTESSERA_ISA='"$(WHOLE_ISA)"' \
	-include $(TESSERA)/bsp/compiler/compiler.h $(2) -fno-lto -MD -MF $(4).d -S -o $(4).s $(3) && $(TARGET_CC) $(TARGET_ARCH) \
	$(filter -I% -Wa$(comma)%,$(2)) -Wa,--MD,$(4).as.d -c -o $(4) -x assembler - < $(4).s
