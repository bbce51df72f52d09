/* The alternative to DKMM: the L1-D is flushed whenever another thread is about to run. */
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

static void flush(struct thread *thread) {
    (void)thread;
    clean_and_invalidate_l1d();
}

hook *const switch_flush_hooks[HOOK_POINTS] = {[ON_THREAD_SWITCH] = flush};
