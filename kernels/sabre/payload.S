/* What the image carries for the kernel: the plan, and the program that both domains run. */
    .section .payload, "aw"

/* The host finds this mark in the image and writes a plan over it, so one build serves every job. */
    .globl plan
plan:
    .ascii "tpbench: no plan has been written here"
    .org plan + PLAN_ROOM

    .balign 4
    .globl program_elf
program_elf:
    .incbin "program.elf"
