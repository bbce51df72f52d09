ENTRY(guest_start)

PHDRS {
    image PT_LOAD FLAGS(7);
}

SECTIONS {
    . = LOAD_ADDRESS;
    .text : { KEEP(*(.text.start)) *(.text .text.*) } :image
    .rodata : { *(.rodata .rodata.*) }
    /* A write to a page that holds code makes an emulator translate it again. */
    .data : ALIGN(4096) { *(.data .data.* .got) }
    .bss : ALIGN(4096) {
        guest_bss = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4096);
    }
    guest_end = .;
    guest_image_bytes = ABSOLUTE(guest_end - guest_start);
    /DISCARD/ : { *(.eh_frame .comment .note.*) }
}
