/* From EL1 or EL2 with the MMU off to guest_main() at EL1, and back from traps. */
#include "arch/function.h"

#define STACK_BYTES 0x40000
/* Little-endian, pages of 4 KiB, and no need to lie at the start of memory. */
#define IMAGE_FLAGS 0xa
#define CURRENT_EL2 8
#define HCR_AARCH64 (1 << 31)
#define CNTHCTL_NO_TRAPS 3
#define CPTR_NO_TRAPS 0x33ff
#define SPSR_EL1_MASKED 0x3c5
#define SCTLR_ALL_OFF 0x30d00800
#define CPACR_FPU (3 << 20)
#define FRAME_BYTES 160

.macro address register, symbol
    adrp \register, \symbol
    add \register, \register, :lo12:\symbol
.endm

/* With `stp` or `ldp`. */
.macro kept operation
    \operation x19, x20, [sp, #0]
    \operation x21, x22, [sp, #16]
    \operation x23, x24, [sp, #32]
    \operation x25, x26, [sp, #48]
    \operation x27, x28, [sp, #64]
    \operation x29, x30, [sp, #80]
    \operation d8, d9, [sp, #96]
    \operation d10, d11, [sp, #112]
    \operation d12, d13, [sp, #128]
    \operation d14, d15, [sp, #144]
.endm

    .section .text.start, "ax"
/* The header of a Linux arm64 Image, which Xen, U-Boot and QEMU all load. */
function guest_start
    b cold_start
    .long 0
    .quad 0, guest_image_bytes, IMAGE_FLAGS, 0, 0, 0
    .ascii "ARM\x64"
    .long 0

cold_start:
    msr daifset, #15
    mrs x0, CurrentEL
    cmp x0, #CURRENT_EL2
    b.ne 1f
    mov x0, #HCR_AARCH64
    msr hcr_el2, x0
    isb
    mov x0, #CNTHCTL_NO_TRAPS
    msr cnthctl_el2, x0
    msr cntvoff_el2, xzr
    mov x0, #CPTR_NO_TRAPS
    msr cptr_el2, x0
    msr vttbr_el2, xzr
    mrs x0, midr_el1
    msr vpidr_el2, x0
    mrs x0, mpidr_el1
    msr vmpidr_el2, x0
    ldr x0, =SCTLR_ALL_OFF
    msr sctlr_el1, x0
    mov x0, #SPSR_EL1_MASKED
    msr spsr_el2, x0
    adr x0, 1f
    msr elr_el2, x0
    eret

1:  msr spsel, #1
    mov x0, #CPACR_FPU
    msr cpacr_el1, x0
    isb
    bl guest_evict_image

    /* A loader of Images chooses the address itself, a multiple of 2 MiB, so no copy overlaps. */
    adr x0, guest_start
    ldr x1, =guest_start
    ldr x2, =guest_bss
    cmp x0, x1
    b.eq 3f
2:  ldp x3, x4, [x0], #16
    stp x3, x4, [x1], #16
    cmp x1, x2
    b.lo 2b
    dsb sy
    ic iallu
    dsb sy
    isb
3:  ldr x0, =4f
    br x0

4:  bl clear_bss
    bl take_traps
    bl guest_start_mmu
    bl guest_main

function guest_warm_start
    bl clear_bss
    bl guest_main

/* Lines that the loader left in a cache would hide, or overwrite, what is written with it off. */
function guest_evict_image
    dsb sy
    mrs x2, ctr_el0
    ubfx x2, x2, #16, #4
    mov x3, #4
    lsl x2, x3, x2
    ldr x0, =guest_start
    ldr x1, =guest_end
1:  dc civac, x0
    add x0, x0, x2
    cmp x0, x1
    b.lo 1b
    dsb sy
    ret

clear_bss:
    address x0, guest_bss
    address x1, guest_end
1:  stp xzr, xzr, [x0], #16
    cmp x0, x1
    b.lo 1b
    address x0, stack_top
    mov sp, x0
    ret

take_traps:
    address x1, vectors
    msr vbar_el1, x1
    isb
    ret

function guest_halt
    wfi
    b guest_halt

function guest_swap
    sub sp, sp, #FRAME_BYTES
    kept stp
    ldr x2, [x0]
    mov x3, sp
    str x3, [x0]
    cbz x1, 1f
    br x1
1:  mov sp, x2
    b leave

function guest_survives
    sub sp, sp, #FRAME_BYTES
    kept stp
    bl take_traps           /* Another image on this core may have had them. */
    address x1, recovery
    mov x2, sp
    str x2, [x1]
    blr x0
    mov x0, #1
attempted:
    address x1, recovery
    str xzr, [x1]
leave:
    kept ldp
    add sp, sp, #FRAME_BYTES
    ret

trapped:
    address x1, recovery
    ldr x1, [x1]
    cbz x1, 1f
    mov sp, x1
    mov x0, #0
    b attempted
1:  mrs x0, esr_el1
    mrs x1, elr_el1
    bl guest_trapped
    .ltorg

    .p2align 11
vectors:
.rept 16
    .p2align 7
    b trapped
.endr

    .bss
    .p2align 4
    .skip STACK_BYTES
stack_top:
/* The stack of guest_survives() during an attempt, and otherwise 0. */
recovery:
    .skip 8
