/* The mechanisms of time protection, one file each. A job switches each on or off. */
#ifndef KERNEL_DEFENCES_H
#define KERNEL_DEFENCES_H

#include "kernels/sabre/kernel.h"

/* colour.c */
static inline uint32_t all_colours(void) {
    return settings.l2.bytes / settings.l2.ways / PAGE_BYTES;
}
static inline uint32_t colour_of(uintptr_t frame) {
    return frame / PAGE_BYTES & (all_colours() - 1);
}
static inline uintptr_t frames_end(void) {
    return settings.dkmm ? DEDICATED_BASE : USER_BASE;
}
struct pool pool_of(uint32_t domain);
/* Whether it has this frame's colour, or every colour. */
bool holds_frame(const struct pool *pool, uintptr_t frame);
bool holds_sections(const struct pool *pool);
/* Each gives NULL if there is none. The last two are zeroed. */
void *take_dirty_frame(struct pool *pool);
void *take_frame(struct pool *pool);
void *take_section(struct pool *pool);
/* From the end of a new pool, in a colour that need not be its own. It is not zeroed. */
void *take_last_frame(struct pool *pool, uint32_t colour);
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
