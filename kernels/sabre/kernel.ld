/* memory_map.h draws this. */
ENTRY(_start)

SECTIONS {
    . = 0x10000000;
    .text : { KEEP(*(.vectors)) *(.text .text.*) *(.rodata .rodata.*) }
    .data : ALIGN(4096) { *(.data .data.* .bss .bss.* COMMON) }
    .shared : ALIGN(4096) { image_end = .; *(.shared) }
    .boot : ALIGN(4096) { shared_end = .; *(.boot) }
    /DISCARD/ : { *(.ARM.exidx* .comment .note*) }
    ASSERT(. <= 0x10100000, "the kernel must fit in one section")
    .payload 0x10100000 : { *(.payload) }
    first_frame = ALIGN(0x100000);
}
