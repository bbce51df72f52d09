/* The defences, one file each. A job switches each on or off. */
#ifndef KERNEL_DEFENCES_H
#define KERNEL_DEFENCES_H

#include "kernels/sabre/kernel.h"

/* Where the kernel calls a defence, and the thread that it passes. */
enum hook_point {
    /* The protected domain's program, once the domains exist and before any runs. */
    ON_START,
    /* A thread of the protected domain, before its system call. */
    ON_CALL,
    /* The thread that is about to run: the one that ran last, or another. */
    ON_RETURN,
    ON_THREAD_SWITCH,
    /* The old domain's thread on its kernel, and the new one's on its own, before the pad. */
    ON_DOMAIN_EXIT,
    ON_DOMAIN_ENTRY,
    HOOK_POINTS,
};

typedef void hook(struct thread *thread);

/* hooks.c: those of the rows of defences.def that are on. Each list ends with NULL. */
#define MOST_HOOKS 7
extern hook *active_hooks[HOOK_POINTS][MOST_HOOKS + 1];
void choose_hooks(void);

static inline void run_hooks(enum hook_point point, struct thread *thread) {
    for (hook **next = active_hooks[point]; *next; next++)
        (*next)(thread);
}

static inline bool is_protected(const struct domain *domain) {
    return domain->index == settings.protected_domain;
}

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

/* pad.c */
void pad(uint32_t began);

/* dkmm.c: a zeroed page that only the dedicated space maps. Call it from there. */
void *dedicated_page(void);

/* stealth.c */
bool call_stealth_allocate(struct thread *thread);
bool call_stealth_free(struct thread *thread);
/* Whether the next frame of this thread's pool has a core's colour, and may be given out. */
bool next_frame_is_guarded(const struct thread *thread);
bool map_guarded(struct thread *thread, uintptr_t address);
/* Whether a fault was an alert. The thread may then try again. */
bool handle_alert(struct thread *thread, uintptr_t address);

/* batches.c. The frame is not zeroed, and may be NULL. */
void *take_spare_frame(struct domain *domain);
void keep_spare_frame(struct domain *domain, void *frame);

/* ways.c: how many of the L2's ways it may fill, shielded or not. */
uint32_t ways_of(const struct domain *domain);

#endif
