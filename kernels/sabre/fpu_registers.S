/* The FPU's registers, which C code that is built for soft float cannot name. */
#include "arch/function.h"

    .syntax unified
    .arm
    .fpu vfpv3
    .text

function read_fpexc
    vmrs r0, fpexc
    bx lr

function write_fpexc
    vmsr fpexc, r0
    isb
    bx lr

function save_fpu
    vstmia r0!, {d0-d15}
    vstmia r0!, {d16-d31}
    vmrs r1, fpscr
    str r1, [r0]
    bx lr

function load_fpu
    vldmia r0!, {d0-d15}
    vldmia r0!, {d16-d31}
    ldr r1, [r0]
    vmsr fpscr, r1
    bx lr
