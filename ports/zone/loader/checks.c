/* Checks that a simulator has real timing, and the clocks that its target file states. */
#include "harness/records.h"
#include "kernels/riscv/board.h"
#include "ports/zone/loader/loader.h"

#define LOADS 16
/* Past any line, and not all in one set. */
#define LOAD_STRIDE_BYTES 320
#define CYCLES 40000
/* Waking and reading the timer take a little. */
#define TOLERATED_CYCLES (CYCLES / 20)

static bool is_near(uint64_t cycles, uint64_t expected) {
    return cycles + TOLERATED_CYCLES >= expected && cycles <= expected + TOLERATED_CYCLES;
}

/* Never inlined, so that each call runs the same code. */
static __attribute__((noinline)) uint64_t time_loads(uintptr_t address) {
    uint64_t began = READ_CSR(mcycle), sum = 0;
    for (uintptr_t load = 0; load < LOADS; load++)
        sum += *(volatile uint64_t *)(address + load * LOAD_STRIDE_BYTES);
    __asm__ volatile("fence" ::"r"(sum) : "memory");
    return READ_CSR(mcycle) - began;
}

/* An emulator that counts instructions is deterministic, and would show nothing leaking. */
static void check_cache(void) {
    uintptr_t untouched = (uintptr_t)RAM_BASE + (8 << 20);
    time_loads(untouched - LOADS * LOAD_STRIDE_BYTES);
    uint64_t missing = time_loads(untouched), hitting = time_loads(untouched);
    if (missing < hitting + 2 * LOADS)
        tp_fail("a cache miss costs no more than a hit, so this is an emulator and not RTL");
}

static void check_clocks(uint32_t cycles_per_tick) {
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

void check_simulator(uint32_t cycles_per_tick) {
    check_cache();
    check_clocks(cycles_per_tick);
}
