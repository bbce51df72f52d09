/* Ends a slice, or hands a device's interrupt to the domain that owns it. */
#include "kernels/sabre/board/board.h"

/* The interrupt stays masked until its owner has quietened the device and acknowledged it. */
static void deliver(struct domain *owner) {
    disable_irq(owner->irq);
    owner->irq_open = false;
    signal(&owner->notifications[NOTIFICATION_TIMER]);
}

_Noreturn void on_interrupt(struct thread *thread) {
    lock();
    uint32_t claim = claim_irq(), irq = claim & IRQ_NUMBER;
    if (irq == TICK_IRQ) {
        clear_tick();
        finish_irq(claim);
        tick(thread);
    }
    for (size_t index = 0; index < DOMAINS; index++)
        if (shared.domains[index]->irq == irq)
            deliver(shared.domains[index]);
    if (irq != SPURIOUS_IRQ)
        finish_irq(claim);
    if (shared.job_ended)
        end_job();
    make_ready(thread);
    schedule(thread->domain);
}
