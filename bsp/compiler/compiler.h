// The start of every C file. The assembler takes what the core has, whatever the compiler thinks.
__asm__(".option arch, rv32im_zicsr_zifencei_zbkb");

#ifdef __riscv_zbb
#undef __riscv_zbb
__asm__(".include \"compiler/zbb.inc\"");
#endif
