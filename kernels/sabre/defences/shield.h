/* Shielding from the operating system (Dong et al., 2018). docs/shielded.md describes it. */
#ifndef KERNEL_SHIELD_H
#define KERNEL_SHIELD_H

#include "kernels/sabre/defences/hooks.h"

/* The pager can neither change nor read this domain's page tables (section 5.1 of the paper). */
static inline bool hides_tables(const struct domain *domain) {
    return settings.hide_tables && is_subject(domain);
}

/* An allocation is mapped at once, so using it shows nothing (section 5.2). */
static inline bool maps_eagerly(const struct domain *domain) {
    return settings.map_eagerly && is_subject(domain);
}

/* batches.c */
static inline bool batches_frames(const struct domain *domain) {
    return settings.batch_frames && is_subject(domain);
}
void start_batches(void);
/* A frame that is not zeroed, or NULL. */
void *take_spare_frame(struct domain *domain);
void keep_spare_frame(struct domain *domain, void *frame);

/* ways.c */
/* How many of the L2's ways it may fill, shielded or not. */
uint32_t ways_of(const struct domain *domain);
void use_ways_of(const struct domain *domain);
/* For a call of the shielded domain's. */
void use_ways_for_call(uint32_t call);

#endif
