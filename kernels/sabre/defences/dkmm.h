/* Dedicated kernel memory (Kuzuno and Yamauchi, 2022). docs/dkmm.md describes it. */
#ifndef KERNEL_DKMM_H
#define KERNEL_DKMM_H

#include "kernels/sabre/kernel.h"

/* Gives the domain's program and its child one kernel address space of their own. */
void dedicate(struct domain *domain);
/* A zeroed page that only that space maps. Call it from there. */
void *dedicated_page(void);

void enter_dedicated(const struct domain *domain);
/* Moves to the thread's own space, if this core is in a dedicated one. */
void leave_dedicated(const struct thread *thread);

#endif
