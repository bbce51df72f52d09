/* The loader lies high in DRAM, above all that it hands out. tpbench defines `ram`. */
ENTRY(_start)

SECTIONS {
    .first ram : { KEEP(*(.first)) }
    . = ram + 0xe00000;
    loader_start = .;
    .text : { *(.text .text.*) *(.rodata .rodata.* .srodata .srodata.*) }
    .data : { *(.data .data.* .sdata .sdata.*) }
    .bss : ALIGN(16) { bss_start = .; *(.bss .bss.* .sbss .sbss.* COMMON) bss_end = .; }
    /DISCARD/ : { *(.comment .note* .eh_frame) }
}
