/* The names by which Arm compilers call the functions beside this file (Run-time ABI, chapter 5). */
#include "../../arch/function.h"

    .syntax unified
    .arm
    .text

function __aeabi_memcpy
function __aeabi_memcpy4
function __aeabi_memcpy8
    b memcpy

function __aeabi_memclr
function __aeabi_memclr4
function __aeabi_memclr8
    mov r2, r1
    mov r1, #0
    b memset

function __aeabi_uldivmod
    push {r4, lr}
    sub sp, sp, #16
    add r4, sp, #8
    str r4, [sp]
    bl tp_divide
    ldrd r2, r3, [r4]
    add sp, sp, #16
    pop {r4, pc}

function __aeabi_uidiv
function __aeabi_uidivmod
    push {r4, lr}
    mov r2, r1
    mov r1, #0
    mov r3, #0
    bl __aeabi_uldivmod
    mov r1, r2
    pop {r4, pc}
