/*
 * The L2's ways, partitioned by lockdown (section 5.4 of Dong et al., where Intel's CAT does it).
 * The shielded domain fills only its own, and the other domain and the system calls only the rest.
 */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/shield.h"

static uint32_t shielded_ways(void) {
    return (1u << settings.shielded_ways) - 1;
}

uint32_t ways_of(const struct domain *domain) {
    bool shielded = settings.shielded_ways && is_subject(domain);
    return shielded ? settings.shielded_ways : settings.l2.ways - settings.shielded_ways;
}

void use_ways_of(const struct domain *domain) {
    lock_l2_ways(this_core(), is_subject(domain) ? ~shielded_ways() : shielded_ways());
}

/* These write the program's own frames, whose lines must stay in its own ways. */
static bool manages_memory(uint32_t call) {
    return call == CALL_MAP || call == CALL_OFFER || call == CALL_REALLOCATE ||
           call == CALL_SYNC_CODE || call == CALL_EMPTY_L1D || call == CALL_FORK ||
           call == CALL_EXEC || call == CALL_END;
}

void use_ways_for_call(uint32_t call) {
    if (!manages_memory(call))
        lock_l2_ways(this_core(), shielded_ways());
}
