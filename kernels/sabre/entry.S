/*
 * The ways into and out of the kernel. While a thread runs, the supervisor's sp points at its saved
 * pc, so that an exception can save every register without a stack.
 */
#include "arch/function.h"
#include "kernels/sabre/memory_map.h"
#include "kernels/sabre/stop_l1d.h"

#define SUPERVISOR 0x13
#define SAVED_PC 60

    .syntax unified
    .arm

/* TPIDRPRW holds the top of this core's stack, which has the same address in every clone. */
.macro empty_stack
    mrc p15, 0, sp, c13, c0, 4
.endm

.macro save_thread
    srsia sp, #SUPERVISOR
    cps #SUPERVISOR
    stmdb sp, {r0-lr}^
    sub r0, sp, #SAVED_PC
    empty_stack
.endm

    .section .vectors, "ax"
function vectors
    b _start
    b undefined
    b call
    b fault
    b data_abort
    b fault
    b interrupt
    b fault

call:
    save_thread
    b on_call

interrupt:
    sub lr, lr, #4
    save_thread
    b on_interrupt

/* Only a thread's registers have a place to be saved. This mode's sp has no other use. */
undefined:
    mrs sp, spsr
    tst sp, #0xf
    bne fault
    save_thread
    b on_undefined

data_abort:
    mrs sp, spsr
    tst sp, #0xf
    bne fault
    sub lr, lr, #8
    save_thread
    b on_data_abort

fault:
    mov r0, lr
    mrs r1, cpsr
    mrs r2, spsr
    cps #SUPERVISOR
    empty_stack
    b on_fault

function return_to
    add sp, r0, #SAVED_PC
    ldmdb sp, {r0-lr}^
    rfeia sp

/* ASID 0 is reserved, so that no walk tags one space's entries with the other's ASID. */
function enter_space
    mov ip, #0
    dsb
    mcr p15, 0, ip, c13, c0, 1  /* CONTEXTIDR */
    isb
    mcr p15, 0, r2, c2, c0, 0   /* TTBR0 */
    isb
    mcr p15, 0, r3, c13, c0, 1
    isb
    empty_stack
    bx r1

function enter_kernel
    str r3, [r2]
    dsb                         /* Erratum 764369. */
    mcr p15, 0, r2, c7, c10, 1  /* DCCMVAC */
    dsb
    mcr p15, 0, r0, c8, c7, 0   /* TLBIALL */
    mcr p15, 0, r0, c7, c5, 6   /* BPIALL */
    dsb
    isb
    empty_stack
    bx r1

/* WFI may stop the cycle counter, which is the domains' clock. */
function idle_spinning
    b idle_spinning

function idle_sleeping
    wfi
    b idle_sleeping

    .text
function park_core
    mov r4, r0
    mrc p15, 0, r0, c1, c0, 0   /* SCTLR: with the L1-D on, lines could still migrate to it. */
    bic r0, r0, #1 << 2
    mcr p15, 0, r0, c1, c0, 0
    isb
    bl clean_and_invalidate_l1d
    mrc p15, 0, r0, c1, c0, 1   /* ACTLR: leaves coherence. */
    bic r0, r0, #1 << 6
    mcr p15, 0, r0, c1, c0, 1
    isb
    mov r0, #1
    str r0, [r4]
    dsb
    b idle_sleeping

/* Every core starts here, with the MMU off or mapping this text, or a copy, where it lies. */
function _start
    cpsid aif, #SUPERVISOR
    stop_l1d r0
    mrc p15, 0, r0, c0, c0, 5   /* MPIDR */
    ands r0, r0, #3
    /* Not from a literal, which may be only in the L2 yet. */
    movw sp, #:lower16:first_stack_top
    movt sp, #:upper16:first_stack_top
    mov r1, #STACK_BYTES
    mla r1, r0, r1, sp
    mcr p15, 0, r1, c13, c0, 4
    empty_stack
    bne boot_other_core
    /* The L2 too, before the stack is used: with the L1-D off, its dirty lines could reap new data. */
    bl stop_l2
    mrc p15, 0, r0, c1, c0, 0
    bic r0, r0, #1
    mcr p15, 0, r0, c1, c0, 0
    isb
    b boot

    .data
    /* The second core starts with its caches off, so no line may hold parts of both stacks. */
    .balign 64
    .space STACK_BYTES
first_stack_top:
    .space (CORES - 1) * STACK_BYTES
