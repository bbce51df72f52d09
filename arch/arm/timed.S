/* The timed sections of ARMv7-A, in A32. */
#include "../function.h"

#define ALIGN_BYTES 32

    .syntax unified
    .arm
    .fpu vfpv3
    .text

/* The cycle counter has 32 bits. A port widens it. */
function arch_counter, ALIGN_BYTES
    isb                     /* Stops the counter being read before earlier instructions finish. */
    mrc p15, 0, r0, c9, c13, 0
    isb                     /* Stops later work starting before the counter is read. */
    mov r1, #0
    bx lr

function arch_chase, ALIGN_BYTES
    cmp r1, #0
    bxeq lr
1:  ldr r0, [r0]
    subs r1, r1, #1
    bne 1b
    bx lr

/* A branch is resolved as soon as it issues, so there is nothing to gain by a late condition. */
function arch_call_late, ALIGN_BYTES
function arch_call, ALIGN_BYTES
    cmp r1, #0              /* Generated branches read this flag, and nothing there changes it. */
    bx r0

function arch_unpaired_calls, ALIGN_BYTES
    mov ip, lr
1:  subs r0, r0, #1
    bcc 2f
    bl 1b
2:  subs r1, r1, #1
    bcc 3f
    adr lr, 2b
    bx lr
3:  mov lr, ip
    bx lr

function arch_delay, ALIGN_BYTES
1:  subs r0, r0, #1
    bcs 1b
    bx lr

function arch_use_fpu, ALIGN_BYTES
    vmov.f64 d0, #1.0
    vadd.f64 d0, d0, d0
    bx lr

/*
 * The whole loop, with its first reading, lies in one cache line, so that no miss looks like a gap.
 */
function arch_watch_cycles, ALIGN_BYTES
    mov ip, r1
    mov r3, r0
    .balign 32
    mrc p15, 0, r1, c9, c13, 0
1:  mov r0, r1
    mrc p15, 0, r1, c9, c13, 0
    sub r2, r1, r0
    cmp r2, ip
    bxhi lr
    subs r2, r1, r3
    bmi 1b
    bx lr

