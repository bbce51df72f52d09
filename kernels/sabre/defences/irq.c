/*
 * Interrupt partitioning (section 4.2 of the paper). Only the running domain's interrupt is
 * unmasked. One that fires meanwhile stays pending, and takes its time from its owner's next slice.
 */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/defences/defences.h"

void exclude_irqs(const struct domain *domain) {
    disable_irq(domain->irq);
}

void admit_irqs(const struct domain *domain) {
    if (domain->irq_open)
        enable_irq(domain->irq);
}
