/*
 * Linked into the kernel with --wrap=start, so that it runs first and in machine mode. It lets
 * processes read the time and use the FPU. Only one of them computes, so nothing need be saved.
 */
    .globl __wrap_start
__wrap_start:
    csrsi mcounteren, 2
    csrsi scounteren, 2
    li t0, 1 << 13
    csrs mstatus, t0
    tail __real_start
