/* The timed sections of x86-64, in the System V calling convention. */
#include "../function.h"

#define ALIGN_BYTES 64

    .intel_syntax noprefix
    .text

function arch_counter, ALIGN_BYTES
    lfence                  /* Stops the counter being read before earlier loads finish. */
    rdtsc
    lfence                  /* Stops later work starting before the counter is read. */
    shl rdx, 32
    or rax, rdx
    ret

function arch_chase, ALIGN_BYTES
    mov rax, rdi
    test rsi, rsi
    jz 2f
1:  mov rax, [rax]
    dec rsi
    jnz 1b
2:  ret

function arch_call, ALIGN_BYTES
    test sil, sil           /* Generated branches read this flag, and nothing there changes it. */
    jmp rdi

function arch_call_late, ALIGN_BYTES
    movzx esi, sil
.rept 64
    imul esi, esi           /* Zero and one are their own squares. */
.endr
    test esi, esi
    call rdi
.rept 64
    imul rdi, rdi
.endr
    ret

function arch_unpaired_calls, ALIGN_BYTES
    mov rdx, rsp
    lea rax, [rip + 2f]
1:  sub rdi, 1
    jc 2f
    call 1b
2:  mov rsp, rdx
    sub rsi, 1
    jc 3f
    push rax
3:  ret

function arch_delay, ALIGN_BYTES
    inc rdi
1:  imul rax, rax           /* Its latency paces the loop, however wide the core. */
    dec rdi
    jnz 1b
    ret

/* Compiled code uses the SSE registers too, but leaves the x87's alone. */
function arch_use_fpu, ALIGN_BYTES
    fld1
    fadd st(0), st(0)
    fstp st(0)
    xorpd xmm0, xmm0
    addsd xmm0, xmm0
    ret

    .section .note.GNU-stack, "", @progbits
