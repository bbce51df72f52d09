/* Where the kernel calls DKMM, stealth memory and shielding, if the job has any of them. */
#ifndef KERNEL_HOOKS_H
#define KERNEL_HOOKS_H

#include "kernels/sabre/kernel.h"

/* Once the domains exist, and before any runs. */
void start_hooks(void);
/* For a domain with `calls_hooked`. */
void before_call(struct thread *thread, uint32_t call);
/* Before any return to a thread. `switched` is whether another ran last. */
void before_resuming(struct thread *thread, bool switched);

/* The domain that these defences protect. */
static inline bool is_subject(const struct domain *domain) {
    return domain->index == settings.subject;
}

#endif
