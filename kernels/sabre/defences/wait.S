/*
 * wait_exactly(until) returns a fixed number of cycles after the counter reaches `until`.
 *
 * A polling loop overshoots by up to one lap, and by how much depends on when it began. So the
 * overshoot is measured, and that many one-cycle additions are skipped. The first pass runs all of
 * them: that loads them, and trains the jump to a target that the second pass never has, so the
 * jump is mispredicted every time.
 */
#include "arch/function.h"

#define LONGEST_LAP_BITS 5

    .syntax unified
    .arm
    .text
function wait_exactly, 32
    mov ip, #1
    adr r1, 2f
1:  bx r1
2:
.rept (1 << LONGEST_LAP_BITS) + 1
    add r3, r3, #1
.endr
    subs ip, ip, #1
    bxmi lr
    .balign 32
3:  mrc p15, 0, r2, c9, c13, 0
    subs r2, r2, r0
    bmi 3b
    usat r2, #LONGEST_LAP_BITS, r2
    adr r1, 2b + 4
    add r1, r1, r2, lsl #2
    b 1b
