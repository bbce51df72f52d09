/* Checks what a target file says of a core's clocks. Slots and pads would be wrong otherwise. */
#include "harness/records.h"
#include "kernels/riscv/board.h"
#include "ports/zone/loader/loader.h"

#define CYCLES 40000
/* Waking and reading the timer take a little. */
#define TOLERATED_CYCLES (CYCLES / 20)

static bool is_near(uint64_t cycles, uint64_t expected) {
    return cycles + TOLERATED_CYCLES >= expected && cycles <= expected + TOLERATED_CYCLES;
}

void check_clocks(uint32_t cycles_per_tick) {
    uint64_t began = MTIME, cycles = READ_CSR(mcycle);
    while (READ_CSR(mcycle) - cycles < CYCLES)
        ;
    uint64_t ticks = MTIME - began;
    if (!ticks)
        tp_fail("mtime stands still, so `timer` is wrong");
    if (!is_near(ticks * cycles_per_tick, CYCLES))
        tp_fail("mtime does not run at the rate of `cycles_per_tick`");

    WRITE_CSR(mie, TIMER_INTERRUPT);
    MTIMECMP = MTIME + ticks;
    /* The write has arrived once it can be read back. */
    (void)MTIMECMP;
    cycles = READ_CSR(mcycle);
    await_timer();
    if (!is_near(READ_CSR(mcycle) - cycles, CYCLES))
        tp_fail(COUNTS_IN_WFI ? "mcycle stops during wfi, so set `counts_in_wfi = false`"
                              : "the timer's interrupt does not come when it is due");
}
