/* Brings up the board and the cores, and starts the domains. It runs once for each job. */
#include "kernel/board/board.h"
#include "kernel/cache_shapes.h"
#include "kernel/defences/hooks.h"

__attribute__((section(".shared"))) struct shared shared;

__attribute__((section(".boot"), aligned(PAGE_BYTES))) static uint32_t boot_directory[1024];

void vectors(void);

static void start_core(void) {
    /* The paper's full flush also disables what it cannot be sure to reset (section 5.2). */
    bool guess = !settings.full_flush;
    write_vbar((uintptr_t)vectors);
    write_actlr(ACTLR_COHERENT | ACTLR_BROADCAST | (guess ? ACTLR_PREFETCHER : 0));
    write_iciallu(0);
    write_bpiall(0);
    start_mmu(boot_directory);
    write_sctlr((read_sctlr() & ~SCTLR_PREDICTOR) | SCTLR_DATA_CACHE | SCTLR_INSTRUCTION_CACHE |
                (guess ? SCTLR_PREDICTOR : 0));
    isb();
    start_fpu();
    start_clock();
    start_gic_interface();
}

_Noreturn void boot_other_core(void) {
    start_core();
    start_schedule();
}

_Noreturn void boot(void) {
    write_vbar((uintptr_t)vectors);
    read_job();
    settings.l1d = read_l1_shape(L1_DATA);
    settings.l1i = read_l1_shape(L1_INSTRUCTION);
    settings.l2 = start_l2();
    settings.cycle_counter_counts = try_cycle_counter();
    start_coherence();
    start_gic();
    map_kernel(boot_directory);
    start_core();

    __builtin_memset(&shared, 0, sizeof shared);
    for (uint32_t index = 0; index < DOMAINS; index++)
        shared.domains[index] = create_domain(index);
    if (settings.hooked)
        start_hooks();
    sync_code();
    if (settings.concurrent) {
        /* It starts with its caches off, and must find everything in memory. */
        clean_and_invalidate_l2();
        start_second_core((uintptr_t)_start);
    }
    start_schedule();
}
