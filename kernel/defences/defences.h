/* The mechanisms of time protection, one file each. A job switches each on or off. */
#ifndef KERNEL_DEFENCES_H
#define KERNEL_DEFENCES_H

#include "kernel/kernel.h"

/* colour.c */
struct pool pool_of(uint32_t domain);
/* A zeroed frame, or NULL. */
void *take_frame(struct pool *pool);
void return_frame(struct pool *pool, void *frame);

/* clone.c */
bool clone_kernel(struct domain *domain);
void use_kernel(struct domain *domain, struct clone *clone);
/* Returns only if there is too little memory. */
void replace_kernel(struct thread *thread);
void destroy_previous_kernel(struct domain *domain);

/* flush.c */
void flush_core(void);

/* prefetch.c */
void prefetch_shared(void);

/* pad.c */
void pad(uint32_t began);

/* irq.c */
void exclude_irqs(const struct domain *domain);
void admit_irqs(const struct domain *domain);

#endif
