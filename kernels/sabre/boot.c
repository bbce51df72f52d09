/* Brings up the board and the cores, and starts the domains. It runs once for each job. */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cache_shapes.h"
#include "kernels/sabre/defences/defences.h"
#include "kernels/sabre/stop_display.h"

__attribute__((section(".shared"))) struct shared shared;

__attribute__((section(".boot"), aligned(PAGE_BYTES))) static uint32_t boot_directory[1024];

/*
 * The diagnostic register's bits for Arm's errata 794072, 751472, 761320 and 845369, which U-Boot
 * sets on this chip. NXP calls the last ERR009604: a dirty line that two cores use may be
 * corrupted.
 */
#define ERRATA_WORKAROUNDS (1u << 4 | 1u << 11 | 1u << 21 | 1u << 22)

/* For every core. A boot loader sets only the first one's, and a core's reset clears it. */
static uint32_t diagnostic;

void vectors(void);

static void start_core(void) {
    /* Nothing is inherited: U-Boot has unaligned accesses fault, and C libraries make them. */
    write_sctlr(SCTLR_AT_RESET);
    write_vbar((uintptr_t)vectors);
    write_diagnostic(diagnostic);
    /* Unless the job asks for it, the L1-D's prefetcher stays off, as seL4 has it. */
    bool prefetches = job_number("l1_prefetcher") && !settings.full_flush;
    write_actlr(ACTLR_COHERENT | ACTLR_BROADCAST | (prefetches ? ACTLR_L1_PREFETCH : 0));
    write_iciallu(0);
    write_bpiall(0);
    start_mmu(boot_directory);
    /* The paper's full flush also disables what it cannot be sure to reset (section 5.2). */
    write_sctlr(read_sctlr() | SCTLR_DATA_CACHE | SCTLR_INSTRUCTION_CACHE |
                (settings.full_flush ? 0 : SCTLR_PREDICTOR));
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
    stop_display();
    diagnostic = read_diagnostic() | ERRATA_WORKAROUNDS;
    read_job();
    choose_hooks();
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
    struct domain *protected = shared.domains[settings.protected_domain];
    protected->calls_hooked = active_hooks[ON_CALL][0];
    run_hooks(ON_START, &protected->program);
    /*
     * What booting loaded lies in any way and any colour. And a second core starts with its caches
     * off, so it must find everything in memory.
     */
    sync_code();
    clean_and_invalidate_l2();
    if (settings.concurrent)
        start_second_core((uintptr_t)_start);
    start_schedule();
}
