/* One image in 128 KiB of RAM: code, constants, data, heap, and the stack at the top. */
OUTPUT_ARCH(riscv)
ENTRY(_start)

MEMORY { RAM (rwx) : ORIGIN = 0x80000000, LENGTH = 128K }

/* The stack has all the room that is free. The heap leaves it this much at least. */
PROVIDE(__stack_size = 4K);

PHDRS {
  code PT_LOAD FLAGS(5);
  data PT_LOAD FLAGS(6);
  tls PT_TLS;
}

SECTIONS {
  .text : {
    KEEP(*(.text.start))
    *(.text .text.*)
    __text_end = .;
  } >RAM :code

  .rodata : {
    *(.rodata .rodata.* .srodata .srodata.*)
  } >RAM :code

  .init_array : ALIGN(4) {
    __preinit_array_start = .;
    *(.preinit_if_used)
    KEEP(*(.preinit_array))
    __preinit_array_end = .;
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __init_array_end = .;
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array))
    __fini_array_end = .;
  } >RAM :code

  .data : ALIGN(8) {
    *(.data.trap_claims)
    . = ALIGN(16);
    __wiped_start = .;
    *(.data .data.* .sdata .sdata.*)
  } >RAM :data

  /* picolibc keeps errno in thread-local storage. Hart 0 uses the template in place. */
  .tdata : ALIGN(8) {
    *(.tdata .tdata.*)
  } >RAM :data :tls
  .tbss (NOLOAD) : {
    *(.tbss .tbss.* .tcommon)
  } >RAM :data :tls
  __tls_base = SIZEOF(.tdata) ? ADDR(.tdata) : ADDR(.tbss);
  __tdata_end = __tls_base + SIZEOF(.tdata);
  __tls_end = SIZEOF(.tbss) ? ADDR(.tbss) + SIZEOF(.tbss) : __tdata_end;
  /* Another hart's copy is also the top of its stack. */
  __tls_align = MAX(16, MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)));

  .bss (NOLOAD) : ALIGN(4) {
    /* The linker gives .tbss no room of its own. */
    . = MAX(ABSOLUTE(.), ADDR(.tbss) + SIZEOF(.tbss));
    *(.sbss .sbss.* .bss .bss.* COMMON)
    /* The harness's buffers lie between unused bytes, which show a stray write. */
    . += DEFINED(harness_arena) ? 1K : 0;
    *(.noinit.arena)
    . = ALIGN(16);
    __bss_end = .;
  } >RAM :data
  __bss_start = MIN(ADDR(.tbss), ADDR(.bss));

  /* Reserved here, so that an image without room for its stack fails to link. */
  .stack (NOLOAD) : { . += __stack_size; } >RAM :NONE

  __stack = ORIGIN(RAM) + LENGTH(RAM);
  __heap_start = __bss_end;
  __heap_end = __stack - __stack_size;

  /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
