/* A user's program, with its header first. The runner defines payload_address. */
ENTRY(hook_run)

SECTIONS {
    . = payload_address;
    .header : { KEEP(*(.payload_header)) }
    .text : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) *(.ARM.extab*) *(.eh_frame) }
    .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; }
    .preinit_array : {
        __preinit_array_start = .;
        KEEP(*(.preinit_array))
        __preinit_array_end = .;
    }
    .init_array : {
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        __init_array_end = .;
    }
    .fini_array : {
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array))
        __fini_array_end = .;
    }
    /* Both ends are aligned, so that the workload restores whole words. */
    .data : ALIGN(4096) { payload_data = .; *(.data .data.*) . = ALIGN(8); }
    .bss : { *(.bss .bss.* COMMON) }
    payload_end = .;
    /DISCARD/ : { *(.comment .note*) }
}
