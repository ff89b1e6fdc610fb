/* The emulated Pico starts at the first byte of its flash, with the boot ROM's stack. */
ENTRY(boot)
SECTIONS {
    .text 0x10000000 : { KEEP(*(.entry)) *(.text .text.* .rodata .rodata.*) . = ALIGN(8); }
    data_source = .;
    .data 0x20000000 : AT(data_source) { data_start = .; *(.data .data.*) . = ALIGN(4); data_end = .; }
    .bss : { *(.bss .bss.*) . = ALIGN(4); bss_end = .; }
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
