/* Takes the core over from U-Boot, which may leave the MMU and both caches on, and dirty. */
#include "arch/function.h"
#include "kernels/sabre/stop_l1d.h"

    .syntax unified
    .arm
    .text
function _start
    cpsid aif, #0x13
    /* Nothing is stored until both caches are clean and off, or an old dirty line could bury it. */
    stop_l1d r5
    bl stop_l2
    bic r5, r5, #1              /* U-Boot maps memory to itself, so the MMU can simply go. */
    mcr p15, 0, r5, c1, c0, 0
    isb
    ldr sp, =stack_top
    b load

    .section .rodata
.macro part name, file
    .balign 4
    .globl \name
\name:
    .incbin "\file"
.endm

part kernel_part, kernel.part
part root_part, root.part

    .bss
    .balign 8
    .space 1024
stack_top:
