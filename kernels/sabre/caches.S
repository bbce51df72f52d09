/* Maintenance of whole caches. Each function uses r0 to r3 and ip, and no memory. */
#include "arch/function.h"
#include "kernels/sabre/memory_map.h"

    .syntax unified
    .arm
    .text

.macro each_line name, crm
function \name
    mov r0, #0
    mcr p15, 2, r0, c0, c0, 0   /* CSSELR: the L1-D. */
    isb
    mrc p15, 1, r0, c0, c0, 0   /* CCSIDR */
    and r1, r0, #7
    add r1, r1, #4              /* A set's number starts at this bit. */
    ubfx r2, r0, #13, #15
    lsl r2, r2, r1              /* The last set. */
    mov r3, #1
    lsl r1, r3, r1              /* The step between sets. */
    ubfx r0, r0, #3, #10
    clz ip, r0
    lsl r0, r0, ip              /* The last way, in the top bits. */
    lsl ip, r3, ip              /* The step between ways. */
    dsb
1:  orr r3, r0, r2
2:  mcr p15, 0, r3, c7, \crm, 2
    cmp r3, r0
    sub r3, r3, r1
    bne 2b
    cmp r0, #0
    sub r0, r0, ip
    bne 1b
    dsb
    bx lr
.endm

each_line clean_and_invalidate_l1d, c14
each_line invalidate_l1d, c6

/* Cleans and disables the PL310, if a boot loader left it on. */
function stop_l2
    /* Not from a literal: with the L1-D off, a load misses what is dirty in the L2. */
    movw r0, #PL310 & 0xffff
    movt r0, #PL310 >> 16
    ldr r1, [r0, #0x100]        /* Control */
    tst r1, #1
    bxeq lr
    movw r1, #0xffff
    str r1, [r0, #0x7fc]        /* Clean and invalidate by way */
1:  ldr r1, [r0, #0x7fc]
    cmp r1, #0
    bne 1b
    str r1, [r0, #0x730]        /* Cache sync */
    str r1, [r0, #0x100]
    dsb
    bx lr
