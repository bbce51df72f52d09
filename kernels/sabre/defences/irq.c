/*
 * Interrupt partitioning (section 4.2 of the paper). Only the running domain's interrupt is
 * unmasked. One that fires meanwhile stays pending, and takes its time from its owner's next slice.
 */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/defences/defences.h"

static void mask(struct thread *thread) {
    disable_irq(thread->domain->irq);
}

static void unmask(struct thread *thread) {
    if (thread->domain->irq_open)
        enable_irq(thread->domain->irq);
}

hook *const irq_hooks[HOOK_POINTS] = {[ON_DOMAIN_EXIT] = mask, [ON_DOMAIN_ENTRY] = unmask};
