/* The root task's entry, and what it carries. */
#include "arch/function.h"

    .syntax unified
    .arm

    .section .caches, "ax"
    .globl caches
caches:
    .space 32

    .text
function _start
    ldr sp, =stack_top
    b root_main

    .section .rodata
    .balign 4
    .globl program_part
program_part:
    .incbin "program.part"

/* The host finds this mark in the image, and writes the plan over it. */
    .globl plan
plan:
    .ascii "tpbench: no plan has been written here"
    .org plan + PLAN_ROOM

    .bss
    .balign 8
    .space 8192
stack_top:
