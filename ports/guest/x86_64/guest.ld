ENTRY(guest_start)

PHDRS {
    image PT_LOAD FLAGS(7);
    note PT_NOTE;
}

SECTIONS {
    . = LOAD_ADDRESS;
    .text : { KEEP(*(.text.start)) *(.text .text.*) } :image
    .note.Xen : { KEEP(*(.note.Xen)) } :image :note
    .rodata : { *(.rodata .rodata.*) } :image
    /* A write to a page that holds code makes an emulator translate it again. */
    .data : ALIGN(4096) { *(.data .data.*) }
    .bss : ALIGN(4096) {
        guest_bss = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4096);
    }
    guest_end = .;
    /DISCARD/ : { *(.eh_frame .comment .note.gnu.*) }
}

ASSERT(LOAD_ADDRESS % 4096 == 0 && LOAD_ADDRESS >= 0x100000 && LOAD_ADDRESS < 0x7f000000,
       "an x86-64 guest loads at a multiple of 4096 between 1 MiB and 2 GiB")
