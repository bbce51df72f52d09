/* The Sabre's devices, as far as the kernel uses them. */
#ifndef KERNEL_BOARD_H
#define KERNEL_BOARD_H

#include "kernels/sabre/kernel.h"

/* gic.c */
enum { WAKE_IRQ = 0, TICK_IRQ = 29, SPURIOUS_IRQ = 1023, IRQ_NUMBER = 0x3ff };
void start_gic(void);
void start_gic_interface(void);
void route_irq(uint32_t irq, uint32_t core);
void enable_irq(uint32_t irq);
void disable_irq(uint32_t irq);
uint32_t claim_irq(void);
void finish_irq(uint32_t claim);
void wake_core(uint32_t core);

/* clock.c: a tick is a cycle, or a count of the global timer where cycles are not counted. */
bool try_cycle_counter(void);
void start_clock(void);
uint32_t clock_now(void);
void start_ticks(uint32_t period_ticks);
void clear_tick(void);
/* The ticks, and the domains' EPITs. */
void stop_timers(void);

/* pl310.c */
struct cache_shape start_l2(void);
void clean_and_invalidate_l2(void);
void clean_and_invalidate_l2_frame(uintptr_t frame);
/* A bit for each way in which this core may not allocate. */
void lock_l2_ways(uint32_t core, uint32_t ways);

/* system.c */
void put_character(char character);
void start_coherence(void);
void start_second_core(uintptr_t entry);
/* The second core parks itself. The first waits for that, and then switches it off. */
_Noreturn void park_second_core(void);
void stop_second_core(void);
_Noreturn void power_off(void);

#endif
