/*
 * Page colouring (section 2.3 of the paper). Frames of different colours fall in different sets of
 * the L2. All that a domain uses comes from its pool: its pages, tables, threads and kernel clone.
 */
#include "kernels/sabre/defences/defences.h"

struct pool pool_of(uint32_t domain) {
    /* With stealth memory, the last colours are the cores'. */
    uint32_t all = all_colours() - (settings.stealth_pages ? CORES : 0);
    uint32_t first =
        settings.colour_shares ? all / settings.colour_shares : all * settings.colour_percent / 100;
    if (!settings.colour)
        first = all;
    else if (!first)
        first = 1;
    bool has_the_rest = domain && first < all && !settings.one_partition;
    uintptr_t boundary = settings.large_first ? FRAMES_LATE : FRAMES_MIDDLE;
    return (struct pool){.next = domain ? boundary : (uintptr_t)first_frame,
                         .end = domain ? frames_end() : boundary,
                         .first_colour = has_the_rest ? first : 0,
                         .colours = has_the_rest ? all - first : first};
}

bool holds_frame(const struct pool *pool, uintptr_t frame) {
    return colour_of(frame) - pool->first_colour < pool->colours;
}

bool holds_sections(const struct pool *pool) {
    return pool->colours == all_colours();
}

static void *take_unused(struct pool *pool) {
    while (pool->next < pool->end) {
        uintptr_t frame = pool->next;
        pool->next += PAGE_BYTES;
        if (holds_frame(pool, frame))
            return (void *)frame;
    }
    return NULL;
}

void *take_dirty_frame(struct pool *pool) {
    void **frame = pool->returned;
    if (!frame)
        return take_unused(pool);
    pool->returned = *frame;
    return frame;
}

void *take_frame(struct pool *pool) {
    void *frame = take_dirty_frame(pool);
    if (frame)
        __builtin_memset(frame, 0, PAGE_BYTES);
    return frame;
}

void *take_section(struct pool *pool) {
    uintptr_t section = (pool->end - SECTION_BYTES) & -SECTION_BYTES;
    if (!holds_sections(pool) || section < pool->next)
        return NULL;
    pool->end = section;
    return __builtin_memset((void *)section, 0, SECTION_BYTES);
}

void *take_last_frame(struct pool *pool, uint32_t colour) {
    do
        pool->end -= PAGE_BYTES;
    while (colour_of(pool->end) != colour);
    return (void *)pool->end;
}

void return_frame(struct pool *pool, void *frame) {
    *(void **)frame = pool->returned;
    pool->returned = frame;
}
