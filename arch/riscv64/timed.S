/* The timed sections of RV64GC. */
#include "../function.h"

#define ALIGN_BYTES 64

    .text

/* A fence counts the reading of a CSR as device input, so it orders that with loads. */
.macro counter name, instruction
function \name, ALIGN_BYTES
    fence
    \instruction a0
    fence
    ret
.endm

counter arch_counter, rdtime
counter arch_cycles, rdcycle

function arch_chase, ALIGN_BYTES
    beqz a1, 2f
1:  ld a0, (a0)
    addi a1, a1, -1
    bnez a1, 1b
2:  ret

/* Generated branches test a1. A jump through a0 leaves the return-address stack alone. */
function arch_call, ALIGN_BYTES
    jr a0

function arch_call_late, ALIGN_BYTES
    addi sp, sp, -16
    sd ra, (sp)
.rept 64
    mul a1, a1, a1          /* Zero and one are their own squares. */
.endr
    jalr a0
.rept 64
    mul a0, a0, a0
.endr
    ld ra, (sp)
    addi sp, sp, 16
    ret

function arch_unpaired_calls, ALIGN_BYTES
    mv a2, ra
1:  beqz a0, 2f
    addi a0, a0, -1
    jal 1b
2:  beqz a1, 3f
    addi a1, a1, -1
    lla ra, 2b
    ret
3:  mv ra, a2
    ret

function arch_delay, ALIGN_BYTES
    addi a0, a0, 1
1:  addi a0, a0, -1
    bnez a0, 1b
    ret

/* As numbers, so that this file also assembles for a core without an FPU. */
function arch_use_fpu, ALIGN_BYTES
    .4byte 0xd2000053       /* fcvt.d.w ft0, zero */
    .4byte 0x02007053       /* fadd.d ft0, ft0, ft0 */
    ret

    .section .note.GNU-stack, "", @progbits
