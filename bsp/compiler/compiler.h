/* The start of every C file, of any standard. The assembler takes only what the core has. */
__asm__(".option arch, rv32im_zicsr_zifencei_zbkb");

#ifdef __riscv_zbb
#undef __riscv_zbb
__asm__(".include \"compiler/zbb.inc\"");
#endif
