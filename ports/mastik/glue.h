/*
 * Probes that call the user's Mastik. The linker's --wrap puts each in the place of ours, so the
 * senders, the turns and the controls are the same code.
 */
#ifndef TP_MASTIK_GLUE_H
#define TP_MASTIK_GLUE_H

#include "harness/channel.h"

#include <mastik/mm.h>

/* Between these two, a crash, an exit or too long a wait in Mastik skips the job. */
void glue_begin_setup(void);
void glue_end_setup(void);

/* Whether Mastik has asked for huge pages, and got them every time. */
bool glue_has_huge_pages(void);

/* A cache as Mastik describes one. It would ask CPUID leaf 4, which AMD leaves empty. */
struct lxinfo glue_describe(struct tp_cache cache);

/* Mastik's allocator, for this machine's caches, with buffers of at least this size. */
mm_t glue_allocator(size_t buffer_bytes);

/* Room for the time of each monitored set. */
struct glue_times {
    uint16_t *ticks;
    size_t sets;
};

struct glue_times glue_times(int sets);
tp_ticks glue_sum(const struct glue_times *times);

#endif
