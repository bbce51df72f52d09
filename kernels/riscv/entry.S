/* The ways into and out of the kernel. While a zone runs, mscratch points at its registers. */
#define STACK_BYTES 512

.macro each_register instruction
.irp n, 1,2,3,4,5,6,7,8,9,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \instruction x\n, 8 * \n(a0)
.endr
.endm

    .text
    .globl _start
_start:
    lla t0, trap
    csrw mtvec, t0
    lla sp, stack_top
    j start

    .balign 4
trap:
    csrrw a0, mscratch, a0
    each_register sd
    csrr t0, mscratch
    sd t0, 8 * 10(a0)
    csrr t0, mepc
    sd t0, (a0)
    lla sp, stack_top
    j on_trap

    .globl resume
    .hidden resume
resume:
    csrw mscratch, a0
    ld t0, (a0)
    csrw mepc, t0
    each_register ld
    ld a0, 8 * 10(a0)
    mret

    .bss
    .balign 16
    .space STACK_BYTES
stack_top:
