/* The on-core flush (section 4.3 of the paper). Its time grows with the L1-D's dirty lines. */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

void flush_core(void) {
    clean_and_invalidate_l1d();
    write_iciallu(0);
    write_tlbiall(0);
    write_bpiall(0);
    dsb();
    isb();
}

/* On the old domain's kernel and before the L1-D's flush, which then wipes what this did. */
static void save_fpu(struct thread *thread) {
    (void)thread;
    release_fpu();
}

static void flush(struct thread *thread) {
    (void)thread;
    flush_core();
    if (settings.full_flush)
        clean_and_invalidate_l2();
}

hook *const flush_hooks[HOOK_POINTS] = {[ON_DOMAIN_EXIT] = save_fpu, [ON_DOMAIN_ENTRY] = flush};
