/* Gathers what one function needs into two sections, to measure them. The result is never run. */
SECTIONS {
  .text 0x80000000 : { *(.text .text.*) }
  .data 0x80100000 : {
    *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
    *(.sbss .sbss.* .bss .bss.* COMMON)
  }
  __tls_base = .;
  __heap_start = .;
  __heap_end = .;
}
