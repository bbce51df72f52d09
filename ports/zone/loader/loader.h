/* The loader builds the system that a job describes, and starts the kernel. It then rests until the
 * job ends. */
#ifndef TP_ZONE_LOADER_H
#define TP_ZONE_LOADER_H

#include "harness/job.h"
#include "ports/zone/zone.h"

/* start.S: each is a position-independent ELF file. */
extern const uint8_t kernel_elf[], domain_elf[], apps_elf[];
/* start.S: starts afresh, with the plan's next job. */
_Noreturn void restart(void);

/* plan.c. It switches the board off when no job is left. */
void take_job(char job[JOB_BYTES]);

/* checks.c. It fails the job unless the cache, the counter and the timer are as they should be. */
void check_simulator(uint32_t cycles_per_tick);

/* place.c. Memory that is aligned to a page. It skips the job if there is none. Clearing it all
 * would take a simulator many seconds, so whoever uses a part clears that. */
uint8_t *take_memory(size_t bytes, bool in_scratchpad);
/* As take_memory(), in DRAM, and aligned to its size, which is a power of two. */
uint8_t *take_region(size_t bytes);
size_t program_bytes(const uint8_t *elf);
/* Copies and relocates a program, and returns its entry. */
uintptr_t place_program(const uint8_t *elf, uint8_t *base);

#endif
