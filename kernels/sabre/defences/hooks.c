#include "kernels/sabre/defences/hooks.h"

#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/dkmm.h"
#include "kernels/sabre/defences/shield.h"
#include "kernels/sabre/defences/stealth.h"

void start_hooks(void) {
    struct domain *subject = shared.domains[settings.subject];
    subject->calls_hooked = settings.dkmm || settings.shielded_ways;
    if (settings.dkmm)
        dedicate(subject);
    if (settings.stealth_pages)
        start_stealth();
    if (settings.shielded_ways >= settings.l2.ways)
        panic("the shield must leave the rest a way; its ways and the L2's are",
              settings.shielded_ways, settings.l2.ways);
    if (settings.batch_frames)
        start_batches();
    /* What booting loaded lies in any way and any colour. */
    clean_and_invalidate_l1d();
    clean_and_invalidate_l2();
}

void before_call(struct thread *thread, uint32_t call) {
    if (settings.dkmm)
        enter_dedicated(thread->domain);
    if (settings.shielded_ways)
        use_ways_for_call(call);
}

void before_resuming(struct thread *thread, bool switched) {
    if (settings.dkmm)
        leave_dedicated(thread);
    if (settings.switch_flush && switched)
        clean_and_invalidate_l1d();
    if (settings.shielded_ways)
        use_ways_of(thread->domain);
    if (settings.stealth_pages && switched)
        reload_stealth(thread->domain);
}
