/*
 * Touches every line that the kernels share (section 4.3 of the paper), so that the caches hold
 * the same lines whichever of them the last domain used.
 */
#include "kernels/sabre/defences/defences.h"

static void prefetch(struct thread *thread) {
    (void)thread;
    read_lines(&shared, sizeof shared);
}

hook *const prefetch_hooks[HOOK_POINTS] = {[ON_DOMAIN_ENTRY] = prefetch};
