/* The timed sections of AArch64. */
#include "../function.h"

#define ALIGN_BYTES 64

    .text

.macro counter name, register
function \name, ALIGN_BYTES
    dsb nsh                 /* An isb alone need not wait for earlier loads. */
    isb
    mrs x0, \register
    isb                     /* Stops later work starting before the counter is read. */
    ret
.endm

counter arch_counter, cntvct_el0
counter arch_cycles, pmccntr_el0

function arch_chase, ALIGN_BYTES
    cbz x1, 2f
1:  ldr x0, [x0]
    subs x1, x1, #1
    b.ne 1b
2:  ret

function arch_call, ALIGN_BYTES
    tst w1, #1              /* Generated branches read this flag, and nothing there changes it. */
    br x0

function arch_call_late, ALIGN_BYTES
    stp x29, x30, [sp, #-16]!
    and w1, w1, #1
.rept 64
    mul w1, w1, w1          /* Zero and one are their own squares. */
.endr
    tst w1, #1
    blr x0
.rept 64
    mul x0, x0, x0
.endr
    ldp x29, x30, [sp], #16
    ret

function arch_unpaired_calls, ALIGN_BYTES
    mov x2, x30
1:  subs x0, x0, #1
    b.cc 2f
    bl 1b
2:  subs x1, x1, #1
    b.cc 3f
    adr x30, 2b
    ret
3:  mov x30, x2
    ret

function arch_delay, ALIGN_BYTES
1:  mul w1, w1, w1          /* Its latency paces the loop, however wide the core. */
    subs x0, x0, #1
    b.cs 1b
    ret

    .arch_extension fp
function arch_use_fpu, ALIGN_BYTES
    fmov d0, #1.0
    fadd d0, d0, d0
    ret

    .section .note.GNU-stack, "", %progbits
