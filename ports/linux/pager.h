/* What the views of a pager share. */
#ifndef TP_LINUX_PAGER_H
#define TP_LINUX_PAGER_H

#include "ports/linux/linux.h"

#include <unistd.h>

/* All that the observed process tells the probe. It does so once, before its first symbol. */
struct linux_offer {
    uint8_t *start;
    /* Descriptors, or -1: a userfaultfd that covers the pages, and the file that backs them. */
    int faults, file;
};

/* An unused page lies on either side of each, so that each can be a mapping of its own. */
#define LINUX_OFFER_BYTES ((2 * TP_PAGED_PAGES + 1) * (size_t)getpagesize())

static inline uint8_t *linux_offered_page(const struct linux_offer *offer, uint32_t page) {
    return offer->start + (2 * page + 1) * (size_t)getpagesize();
}

/* `offer` runs in the observed process, and the rest in the probe. Only `read` is required. */
struct linux_view {
    void (*offer)(struct linux_offer *offer);
    void (*accept)(const struct linux_offer *offer);
    void (*reset)(const struct linux_offer *offer);
    uint64_t (*read)(const struct linux_offer *offer);
};

extern const struct linux_view linux_page_faults, linux_page_bits, linux_page_frames;

/* Skips the job. If the view has worked before, the other process has died, and this one ends. */
_Noreturn void linux_lack_view(const char *reason);

/* Opens a file of the observed process under /proc. */
int linux_open_observed(const char *name, int flags);

/* Adds up a field of the observed process's smaps, in KiB, and gives it for each offered page. */
uint64_t linux_read_smaps(const char *field, const struct linux_offer *offer, uint64_t *pages_kib);

/* A userfaultfd over the offered pages, which takes no privilege. -1 and errno if there is none. */
int linux_watch_faults(const struct linux_offer *offer, uint64_t features, uint64_t mode);

#endif
