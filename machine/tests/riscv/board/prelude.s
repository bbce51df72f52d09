# What every guest starts with. The macros use t4 to t6.

.equ FINISHER, 0x100000
.equ MTIMECMP, 0x2004000
.equ MTIME, 0x200bff8
.equ UART, 0x10000000
.equ SCRATCHPAD_DATA, 0x80040000
.equ DRAM, 0x80100000
.equ TIMER, 0x80

# Sends a register to the console, lowest byte first.
.macro send register
    mv t5, \register
    li t6, UART
    .rept 8
    sb t5, 0(t6)
    srli t5, t5, 8
    .endr
.endm

.macro power_off
    li t6, FINISHER
    li t5, 0x5555
    sw t5, 0(t6)
    j .
.endm

.macro set_pad cycles
    li t5, \cycles
    csrw 0x7c3, t5
.endm

.macro fence.t
    .word 0x0b
.endm

# Raises the timer's interrupt from this tick on.
.macro alarm tick
    li t6, MTIMECMP
    li t5, \tick
    sd t5, 0(t6)
.endm

# `stop` sends the cycles since `start`. An empty pair shares a line, and gives 1.
.macro start
    .balign 16
    csrr t4, mcycle
.endm

.macro stop
    csrr t5, mcycle
    sub t5, t5, t4
    addi t5, t5, -1
    send t5
.endm

.globl _start
_start:
