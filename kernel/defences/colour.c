/*
 * Page colouring (section 2.3 of the paper). Frames of different colours fall in different sets of
 * the L2. All that a domain uses comes from its pool: its pages, tables, threads and kernel clone.
 */
#include "kernel/defences/defences.h"

/* kernel.ld */
extern char first_frame[];

static uint32_t all_colours(void) {
    return settings.l2.bytes / settings.l2.ways / PAGE_BYTES;
}

struct pool pool_of(uint32_t domain) {
    uint32_t all = all_colours(), first = all * settings.colour_percent / 100;
    if (!settings.colour)
        first = all;
    else if (!first)
        first = 1;
    bool has_the_rest = domain && first < all && !settings.one_partition;
    uintptr_t boundary = settings.large_first ? FRAMES_LATE : FRAMES_MIDDLE;
    return (struct pool){.next = domain ? boundary : (uintptr_t)first_frame,
                         .end = domain ? USER_BASE : boundary,
                         .first_colour = has_the_rest ? first : 0,
                         .colours = has_the_rest ? all - first : first};
}

static void *take_unused(struct pool *pool) {
    uint32_t colour_bits = all_colours() - 1;
    while (pool->next < pool->end) {
        uintptr_t frame = pool->next;
        pool->next += PAGE_BYTES;
        if ((frame / PAGE_BYTES & colour_bits) - pool->first_colour < pool->colours)
            return (void *)frame;
    }
    return NULL;
}

void *take_frame(struct pool *pool) {
    void **frame = pool->returned;
    if (frame)
        pool->returned = *frame;
    else
        frame = take_unused(pool);
    if (frame)
        __builtin_memset(frame, 0, PAGE_BYTES);
    return frame;
}

void return_frame(struct pool *pool, void *frame) {
    *(void **)frame = pool->returned;
    pool->returned = frame;
}
