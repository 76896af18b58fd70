/* The start of every C file, of any standard. The assembler takes only what the core has. */
__asm__(".option arch, " TESSERA_ISA);

#ifdef __riscv_zbb
#undef __riscv_zbb
__asm__(".include \"compiler/zbb.inc\"");
#endif
