ENTRY(guest_start)

PHDRS {
    image PT_LOAD FLAGS(7);
}

SECTIONS {
    . = LOAD_ADDRESS;
    .text : { KEEP(*(.text.start)) *(.text .text.*) } :image
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    /* A write to a page that holds code makes an emulator translate it again. */
    .data : ALIGN(4096) { *(.data .data.* .sdata .sdata.* .got) }
    .bss : ALIGN(4096) {
        guest_bss = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(4096);
    }
    guest_end = .;
    guest_image_bytes = ABSOLUTE(guest_end - guest_start);
    /DISCARD/ : { *(.eh_frame .comment .note.*) }
}

/* Undefined, these weak symbols would be 0, which no instruction here can reach. */
PROVIDE(tp_payload = guest_end);
PROVIDE(tp_payload_end = guest_end);

ASSERT(LOAD_ADDRESS < 0x3f80000000, "a RISC-V guest must load below 254 GiB, which Sv39 can map")
