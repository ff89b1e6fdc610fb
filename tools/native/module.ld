/* A native module is one block of code that can run at any address. */
ENTRY(initialise)
SECTIONS {
    .text 0 : { KEEP(*(.entry)) KEEP(*(.links)) *(.text .text.*) }
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame*) }
}
