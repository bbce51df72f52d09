/* From S-mode or M-mode to guest_main() in S-mode, and back from traps. */
#include "arch/function.h"

#define STACK_BYTES 0x40000
#define IMAGE_VERSION 2
#define PMP_ALL_ACCESS 0x1f
#define MSTATUS_PREVIOUS_S 0x800
#define SSTATUS_FPU 0x6000
#define FRAME_BYTES 208

/* With `sd, fsd` or `ld, fld`. */
.macro kept integer, floating
.irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    \integer s\index, \index * 16(sp)
    \floating fs\index, \index * 16 + 8(sp)
.endr
    \integer ra, 192(sp)
.endm

    .section .text.start, "ax"
    .option norvc
/* The header of a Linux RISC-V Image, with the usual offset of 2 MiB past the firmware. */
function guest_start
    j cold_start
    .long 0
    .quad 0x200000, guest_image_bytes, 0
    .long IMAGE_VERSION, 0
    .quad 0
    .ascii "RISCV\0\0\0RSC\5"
    .long 0

cold_start:
    csrw sie, zero
    csrw satp, zero
    lla t0, supervisor
    csrw stvec, t0
    csrw mtvec, t0          /* In S-mode this traps, and so skips the rest. */

    /* No firmware has run, so every hart is here. The first goes on. */
    lla t1, claimed
    li t2, 1
    amoswap.w t2, t2, (t1)
    bnez t2, guest_halt
    csrw mepc, t0
    lla t0, guest_halt
    csrw mtvec, t0
    li t0, -1
    csrw medeleg, t0
    csrw mcounteren, t0
    csrw pmpaddr0, t0
    csrwi pmpcfg0, PMP_ALL_ACCESS
    li t0, MSTATUS_PREVIOUS_S
    csrw mstatus, t0
    mret

supervisor:
    li t0, SSTATUS_FPU
    csrs sstatus, t0
    csrw fcsr, zero
    jal clear_bss
    jal take_traps
    call guest_start_mmu
    call guest_main

function guest_warm_start
    jal clear_bss
    call guest_main

clear_bss:
    lla t0, guest_bss
    lla t1, guest_end
1:  sd zero, (t0)
    addi t0, t0, 8
    bltu t0, t1, 1b
    lla sp, stack_top
    ret

take_traps:
    lla t0, trapped
    csrw stvec, t0
    ret

function guest_halt
    wfi
    j guest_halt

function guest_swap
    addi sp, sp, -FRAME_BYTES
    kept sd, fsd
    ld t0, (a0)
    sd sp, (a0)
    beqz a1, 1f
    jr a1
1:  mv sp, t0
    j leave

function guest_survives
    addi sp, sp, -FRAME_BYTES
    kept sd, fsd
    jal take_traps          /* Another image on this core may have had them. */
    sd sp, recovery, t0
    jalr a0
    li a0, 1
attempted:
    sd zero, recovery, t0
leave:
    kept ld, fld
    addi sp, sp, FRAME_BYTES
    ret

trapped:
    ld t0, recovery
    beqz t0, 1f
    mv sp, t0
    li a0, 0
    j attempted
1:  csrr a0, scause
    csrr a1, sepc
    call guest_trapped

    .data
    .p2align 2
claimed:
    .long 0

    .bss
    .p2align 4
    .skip STACK_BYTES
stack_top:
/* The stack of guest_survives() during an attempt, and otherwise 0. */
recovery:
    .skip 8
