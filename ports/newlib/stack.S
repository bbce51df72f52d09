/* Moves to the program's stack, and back from any depth. The workload keeps nothing in the FPU. */
#include "arch/function.h"

    .syntax unified
    .arm
    .text

function hook_enter
    push {r4-r12, lr}
    ldr r2, =workload_stack
    str sp, [r2]
    mov sp, r1
    blx r0

function hook_leave
    ldr r2, =workload_stack
    ldr sp, [r2]
    pop {r4-r12, pc}

    .bss
    .balign 4
workload_stack:
    .space 4
