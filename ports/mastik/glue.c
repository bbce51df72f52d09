#include "ports/mastik/glue.h"

#define LINE_BYTES 64
#define HUGE_BYTES ((size_t)2 << 20)

struct lxinfo glue_describe(struct tp_cache cache) {
    size_t bytes = tp_known(cache.bytes, "the machine does not tell this cache's size");
    size_t ways = tp_known(cache.ways, "the machine does not tell this cache's associativity");
    if (tp_job.geometry.line_bytes != LINE_BYTES)
        tp_skip("Mastik does not support this CPU: it is built for lines of 64 bytes");
    return (struct lxinfo){.associativity = (int)ways, .sets = (int)(bytes / ways / LINE_BYTES)};
}

mm_t glue_allocator(size_t buffer_bytes) {
    /* The last level's description sizes the buffers of every level. */
    struct lxinfo last = {.bufsize = (int)((buffer_bytes + HUGE_BYTES - 1) & ~(HUGE_BYTES - 1))};
    struct lxinfo second = {0};
    if (tp_job.geometry.l2.bytes && tp_job.geometry.l2.ways)
        second = glue_describe(tp_job.geometry.l2);
    return mm_prepare(NULL, &second, &last);
}

struct glue_times glue_times(int sets) {
    if (sets <= 0)
        tp_skip("Mastik does not support this CPU: it found no set of this cache to watch");
    uint8_t *memory = tp_memory((size_t)sets * sizeof(uint16_t), TP_SMALL_PAGES);
    return (struct glue_times){(uint16_t *)memory, (size_t)sets};
}

tp_ticks glue_sum(const struct glue_times *times) {
    tp_ticks sum = 0;
    for (size_t set = 0; set < times->sets; set++)
        sum += times->ticks[set];
    return sum;
}
