/*
 * The L2's ways, partitioned by lockdown (section 5.4 of Dong et al., where Intel's CAT does it).
 * The shielded domain fills only its own, and the other domain and the system calls only the rest.
 */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

static void check_ways(struct thread *thread) {
    (void)thread;
    if (settings.shielded_ways >= settings.l2.ways)
        panic("the shield must leave the rest a way; its ways and the L2's are",
              settings.shielded_ways, settings.l2.ways);
}

static uint32_t shielded_mask(void) {
    return (1u << settings.shielded_ways) - 1;
}

uint32_t ways_of(const struct domain *domain) {
    bool shielded = settings.shielded_ways && is_protected(domain);
    return shielded ? settings.shielded_ways : settings.l2.ways - settings.shielded_ways;
}

static void use_own_ways(struct thread *thread) {
    lock_l2_ways(this_core(), is_protected(thread->domain) ? ~shielded_mask() : shielded_mask());
}

/* These write the program's own frames, whose lines must stay in its own ways. */
static bool manages_memory(uint32_t call) {
    return call == CALL_MAP || call == CALL_OFFER || call == CALL_REALLOCATE ||
           call == CALL_SYNC_CODE || call == CALL_EMPTY_L1D || call == CALL_DROP_PAGE ||
           call == CALL_FORK || call == CALL_EXEC || call == CALL_END;
}

static void use_kernel_ways(struct thread *thread) {
    if (!manages_memory(thread->r[7]))
        lock_l2_ways(this_core(), shielded_mask());
}

hook *const ways_hooks[HOOK_POINTS] = {[ON_START] = check_ways,
                                       [ON_CALL] = use_kernel_ways,
                                       [ON_RETURN] = use_own_ways,
                                       [ON_THREAD_SWITCH] = use_own_ways};
