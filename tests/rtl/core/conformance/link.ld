/* One segment at the start of RAM. The tests modify their own code, so it is writable. */
ENTRY(boot)

SECTIONS {
  . = 0x80000000;
  .image : { *(.boot) *(.text.init) *(.text .text.*) *(.rodata .data .data.* .bss) }
}
